/**
 * A state as a URL's fragment: `v1=`, then its JSON, compressed with zlib and written in base64url.
 * zlib's checksum is what notices a link that was cut short or mistyped.
 */

import type { State } from "./state.ts";
import { readState, storedForm } from "./stored.ts";
import { NewerVersion } from "./validation.ts";

/** The most that a link may unpack to. */
export const linkBytes = 2_000_000;

const tooLarge = `more than ${linkBytes / 1_000_000} MB`;
const tooNew = "This link was made by a newer version of polyplay.";

export async function fragmentOf(state: State): Promise<string> {
  const json = new Blob([JSON.stringify(storedForm(state))]);
  if (json.size > linkBytes) throw new Error(`A link cannot hold ${tooLarge}. Save the document as a file.`);
  const packed = await new Response(
    json.stream().pipeThrough(new CompressionStream("deflate")),
  ).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return `v1=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Undefined if the text passes the limit, which is noticed before the rest is unpacked. */
async function unpack(payload: string): Promise<string | undefined> {
  const bytes = Uint8Array.from(atob(payload.replaceAll("-", "+").replaceAll("_", "/")), (c) =>
    c.charCodeAt(0),
  );
  let offset = 0;
  // A decompressor unpacks each piece whole, so the pieces are small.
  const pieces = new ReadableStream<BufferSource>({
    pull(controller) {
      if (offset < bytes.length) controller.enqueue(bytes.slice(offset, offset + 1024));
      else controller.close();
      offset += 1024;
    },
  });
  const reader = pieces.pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks: BlobPart[] = [];
  let size = 0;
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    size += read.value.length;
    if (size > linkBytes) return reader.cancel().then(() => undefined);
    chunks.push(read.value);
  }
  return new Blob(chunks).text();
}

/** Undefined if the fragment holds no state. Throws a sentence for the user if it holds a bad one. */
export async function stateOfFragment(fragment: string): Promise<State | undefined> {
  const [, version, payload = ""] = /(?:^#?|&)v(\d+)=([^&]*)/.exec(fragment) ?? [];
  if (version === undefined) return undefined;
  if (version !== "1") throw new Error(tooNew);
  let data: unknown;
  try {
    const json = await unpack(payload);
    data = json === undefined ? undefined : JSON.parse(json);
  } catch {
    throw new Error("This link is damaged. Part of it may have been lost when it was copied.");
  }
  if (data === undefined) throw new Error(`This link unpacks to ${tooLarge}, which is past the limit.`);
  try {
    return readState(data);
  } catch (error) {
    throw new Error(
      error instanceof NewerVersion ? tooNew : `This link is damaged. ${(error as Error).message}`,
    );
  }
}
