/** The wasm engine on this thread, without a worker in between. */

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { root } from "../scripts/cache.js";
import type { Operation, RequestOf, ResultOf } from "../wasm_bindings/src/api.js";
import { ask, type Instance } from "../wasm_bindings/src/worker/module.js";

export async function loadEngine() {
  const instance: Instance = await (
    await import(pathToFileURL(join(root, "dist/wasm/engine.js")).href)
  ).default();
  return {
    request<K extends Operation>(op: K, request: RequestOf<K>): ResultOf<K> {
      return succeeded(JSON.parse(ask(instance, JSON.stringify({ op, ...request }))));
    },
    /** Where the heap ends: a block larger than all of memory can only be put there. */
    heapEnd(): number {
      const probe = instance._malloc(256 << 20);
      instance._free(probe);
      return probe;
    },
  };
}

export function succeeded<R extends { status: number; diagnostics: { message: string }[] }>(result: R): R {
  if (result.status !== 0) throw new Error(result.diagnostics[0].message);
  return result;
}

let edits = 0;

/** The same program as a text that no cache has seen. */
export const unseen = (source: string) => `${source}\n// ${edits++}\n`;
