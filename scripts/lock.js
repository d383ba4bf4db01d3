// @ts-check
/**
 * A lock between processes. It is JavaScript because the bootstrap needs it before TypeScript can run.
 *
 * Each contender puts a ticket in a folder, and holds the lock if it then sees no other live ticket.
 * A killed process's ticket is ignored, so there is never a stale lock to break.
 */

import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const heartbeatMilliseconds = 10_000;

/** @param {string} folder @param {string} ticket */
function isLive(folder, ticket) {
  try {
    process.kill(Number.parseInt(ticket, 10), 0);
    // The heartbeat tells the holder from a later process with the same id.
    return Date.now() - statSync(join(folder, ticket)).mtimeMs < 12 * heartbeatMilliseconds;
  } catch {
    return false;
  }
}

/**
 * @template T
 * @param {string} folder
 * @param {string} what Names the work, for the line that is printed while waiting.
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function withLock(folder, what, work) {
  const mine = `${process.pid}-${Math.random().toString(36).slice(2)}`;
  const stamp = () => {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, mine), "");
  };
  for (let tries = 0; ; tries++) {
    stamp();
    if (!readdirSync(folder).some((ticket) => ticket !== mine && isLive(folder, ticket))) break;
    rmSync(join(folder, mine));
    if (tries === 3) console.error(`Waiting for another run to finish with ${what}`);
    await sleep(100 + 400 * Math.random());
  }
  const heartbeat = setInterval(stamp, heartbeatMilliseconds);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    rmSync(join(folder, mine), { force: true });
  }
}
