/** Bytes to text and back. `encode(decode(bytes))` gives the same bytes, whatever they are. */

import { isUtf8 } from "node:buffer";

export interface Encoding {
  name: "utf8" | "utf16le" | "utf16be" | "latin1";
  byteOrderMark: boolean;
}

export const utf8: Encoding = { name: "utf8", byteOrderMark: false };

/** Source text is mostly ASCII, so UTF-16 without a mark shows as a zero in every other byte. */
function utf16Order(bytes: Buffer): "utf16le" | "utf16be" | undefined {
  if (bytes.length < 2 || bytes.length % 2 !== 0) return undefined;
  if (bytes.readUInt16LE(0) === 0xfeff) return "utf16le";
  if (bytes.readUInt16BE(0) === 0xfeff) return "utf16be";
  const zeros = [0, 0];
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === 0) zeros[at % 2]++;
  const [even, odd] = zeros.map((count) => count > bytes.length / 4);
  if (even === odd) return undefined;
  return odd ? "utf16le" : "utf16be";
}

export function decode(bytes: Buffer): { text: string; encoding: Encoding } {
  const name = utf16Order(bytes) ?? (isUtf8(bytes) ? "utf8" : "latin1");
  const text = name === "utf16be" ? Buffer.from(bytes).swap16().toString("utf16le") : bytes.toString(name);
  // A UTF-8 mark can stand before text that a later editor wrote in Latin-1.
  const mark = name === "latin1" ? "\xef\xbb\xbf" : "\ufeff";
  const byteOrderMark = text.startsWith(mark);
  return { text: byteOrderMark ? text.slice(mark.length) : text, encoding: { name, byteOrderMark } };
}

export function encode(text: string, { name, byteOrderMark }: Encoding): Buffer {
  const marked = byteOrderMark ? `\ufeff${text}` : text;
  if (name === "utf16be") return Buffer.from(marked, "utf16le").swap16();
  if (name !== "latin1") return Buffer.from(marked, name);
  // What Latin-1 lacks came from elsewhere, such as a header, and keeps its UTF-8 bytes.
  const narrow = marked.replace(/[\u0100-\u{10ffff}]/gu, (wide) => Buffer.from(wide).toString("latin1"));
  return Buffer.from(narrow, "latin1");
}
