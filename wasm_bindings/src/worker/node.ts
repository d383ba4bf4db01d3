/** Node's worker, built to dist/node/worker.js. */

import { parentPort } from "node:worker_threads";
import { answer, type Call } from "./module.js";

parentPort?.on("message", async (call: Call) => parentPort?.postMessage(await answer(call)));
