/**
 * A file's bytes as the engine takes them, and back. Only UTF-16 is converted, since it is not based on ASCII.
 * `fileOf` undoes `sourceOf`.
 */

import { decodeText, type Mark, markOf, refuseZeros } from "../text.js";

export interface Source {
  /** One byte in each character, without the byte-order mark. */
  bytes: string;
  mark?: Mark;
}

/** Throws a sentence for the user. */
export function sourceOf(file: Buffer): Source {
  const mark = markOf(file);
  const content =
    mark === undefined ? file : mark === "utf-8" ? file.subarray(3) : Buffer.from(decodeText(file));
  return { bytes: refuseZeros(content.toString("latin1")), mark };
}

export function fileOf({ bytes, mark }: Source): Buffer {
  const content = Buffer.concat([Buffer.from(mark ? "\ufeff" : ""), Buffer.from(bytes, "latin1")]);
  if (mark === undefined || mark === "utf-8") return content;
  const littleEndian = Buffer.from(content.toString(), "utf16le");
  return mark === "utf-16le" ? littleEndian : littleEndian.swap16();
}
