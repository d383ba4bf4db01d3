/** The one worker that the page, or all of a page's widgets, share. */

import { signal } from "@preact/signals-core";
import { createHostAt, type ModuleEvent } from "../../../wasm_bindings/src/index.ts";
import type { Ask } from "./results.ts";

/** The site's folder. The build puts this module, which every entry shares, in `assets/`. */
export const siteUrl = new URL("..", String(import.meta.url));

/** The build sets it to the folder of its own wasm modules. */
declare const modulesFolder: string;
export const modulesUrl = new URL(modulesFolder, siteUrl);

const host = createHostAt(modulesUrl);
const engine = host.client();

/** The module that requests are waiting for, if any. */
export const loading = signal<ModuleEvent | undefined>(undefined);
host.onModule(
  (event) => (loading.value = event.state === "ready" || event.state === "failed" ? undefined : event),
);

/** These say nothing of the input, and another try may succeed. */
const failuresOfTheEngine = ["unavailable", "time-limit", "crash"];

export const ask: Ask = async (op, request, signal) => {
  const result = await engine.request(op, request, { signal });
  signal?.throwIfAborted();
  const failure = result.diagnostics.find(({ code }) => failuresOfTheEngine.includes(code));
  if (failure) throw new Error([failure.message, ...failure.notes].join(" "));
  return result;
};
