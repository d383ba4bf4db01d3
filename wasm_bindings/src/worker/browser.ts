/** The browser's worker, built to dist/wasm/worker.js. */

import { answer, type Call } from "./module.js";

self.onmessage = async (event: MessageEvent<Call>) => self.postMessage(await answer(event.data));
