/** Node's worker, built to dist/node/worker.js. */

import { parentPort } from "node:worker_threads";
import { answer, type Call, type Message } from "./module.js";

const post = (message: Message) => parentPort?.postMessage(message);
parentPort?.on("message", async (call: Call) => post(await answer(call, post)));
