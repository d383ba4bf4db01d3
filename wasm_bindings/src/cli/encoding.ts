/** Bytes to text and back. `encode(decode(bytes))` gives the same bytes, whatever they are. */

import { type EncodingName, encodingOf } from "../text.js";

export interface Encoding {
  name: EncodingName;
  byteOrderMark: boolean;
}

export const utf8: Encoding = { name: "utf-8", byteOrderMark: false };

export function decode(bytes: Buffer): { text: string; encoding: Encoding } {
  const name = encodingOf(bytes);
  const text = name === "utf-16be" ? Buffer.from(bytes).swap16().toString("utf16le") : bytes.toString(name);
  // A UTF-8 mark can stand before text that a later editor wrote in Latin-1.
  const mark = name === "latin1" ? "\xef\xbb\xbf" : "\ufeff";
  const byteOrderMark = text.startsWith(mark);
  return { text: byteOrderMark ? text.slice(mark.length) : text, encoding: { name, byteOrderMark } };
}

export function encode(text: string, { name, byteOrderMark }: Encoding): Buffer {
  const marked = byteOrderMark ? `\ufeff${text}` : text;
  if (name === "utf-16be") return Buffer.from(marked, "utf16le").swap16();
  if (name !== "latin1") return Buffer.from(marked, name);
  // What Latin-1 lacks came from elsewhere, such as a header, and keeps its UTF-8 bytes.
  const narrow = marked.replace(/[\u0100-\u{10ffff}]/gu, (wide) => Buffer.from(wide).toString("latin1"));
  return Buffer.from(narrow, "latin1");
}
