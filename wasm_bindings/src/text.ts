/** Tells the encoding of a source file, for the command line and the page alike. */

export type EncodingName = "utf-8" | "utf-16le" | "utf-16be" | "latin1";

/** Source text is mostly ASCII, so UTF-16 without a mark shows as a zero in every other byte. */
function utf16Order(bytes: Uint8Array): EncodingName | undefined {
  if (bytes.length % 2 !== 0) return undefined;
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  const zeros = [0, 0];
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === 0) zeros[at % 2]++;
  const [even, odd] = zeros.map((count) => count > bytes.length / 4);
  if (even === odd) return undefined;
  return odd ? "utf-16le" : "utf-16be";
}

function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

export function encodingOf(bytes: Uint8Array): EncodingName {
  return utf16Order(bytes) ?? (isUtf8(bytes) ? "utf-8" : "latin1");
}

/** The text of a file or a response, without its byte-order mark. */
export async function textOf(body: Blob | Response): Promise<string> {
  const bytes = new Uint8Array(await body.arrayBuffer());
  return new TextDecoder(encodingOf(bytes)).decode(bytes).replace(/^\xef\xbb\xbf/, "");
}
