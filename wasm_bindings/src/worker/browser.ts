/** The browser's worker, built to dist/wasm/worker.js. */

import { answer, type Call, type Message } from "./module.js";

const post = (message: Message) => self.postMessage(message);
self.onmessage = async (event: MessageEvent<Call>) => post(await answer(event.data, post));
