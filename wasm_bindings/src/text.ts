/** Bytes to text, for the page, the widget and the command line. Nothing guesses an encoding. */

const byteOrderMarks = {
  "utf-8": [0xef, 0xbb, 0xbf],
  "utf-16le": [0xff, 0xfe],
  "utf-16be": [0xfe, 0xff],
};

export type Mark = keyof typeof byteOrderMarks;

/** The encoding that the first bytes declare, if they are a byte-order mark. */
export function markOf(bytes: Uint8Array): Mark | undefined {
  const names = Object.keys(byteOrderMarks) as Mark[];
  return names.find((name) => byteOrderMarks[name].every((byte, at) => bytes[at] === byte));
}

/** Throws a sentence for the user if `content` cannot be a source in any encoding that polyplay reads. */
export function refuseZeros(content: string): string {
  if (!content.includes("\0")) return content;
  throw new Error(
    "It has zero bytes, so it is UTF-16 without a byte-order mark, UTF-32, or not a text file. Save it as UTF-8.",
  );
}

/** UTF-8, or UTF-16 with its mark, as text without the mark. Throws a sentence for the user. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = markOf(bytes) ?? "utf-8";
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`It is not valid ${encoding.toUpperCase()}. Save it as UTF-8.`);
  }
  return refuseZeros(text);
}

export async function textOf(body: Blob | Response): Promise<string> {
  return decodeText(new Uint8Array(await body.arrayBuffer()));
}

/** A string with one byte in each character, read as UTF-8 for display. Other bytes show as U+FFFD. */
export function displayed(byteString: string): string {
  const bytes = Uint8Array.from(byteString, (character) => character.charCodeAt(0));
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}
