// The cache survives bad downloads, interruptions and two runs at once.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once as event } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { inCache, once, root } from "../../scripts/cache.js";
import { download } from "../../scripts/download.js";

process.env.POLYPLAY_CACHE = mkdtempSync(join(tmpdir(), "polyplay-cache-"));
after(() => rmSync(inCache(), { recursive: true }));

test("two runs at once build once, and a new recipe builds again", async () => {
  let builds = 0;
  const build = () => sleep(50).then(() => builds++);
  await Promise.all([once("shared", "a", build), once("shared", "a", build)]);
  assert.equal(builds, 1);
  await once("shared", "b", build);
  assert.equal(builds, 2);
});

test("a run that was killed leaves neither a stamp nor a lock", async () => {
  const script = `import { once } from "./scripts/cache.ts";
    await once("killed", "a", () => new Promise(() => console.log("building")));`;
  const child = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script], {
    cwd: root,
  });
  await event(child.stdout, "data");
  child.kill("SIGKILL");
  await event(child, "close");
  let builds = 0;
  await once("killed", "a", async () => builds++);
  assert.equal(builds, 1);
});

test("only a download with the pinned hash is kept, and a damaged copy is fetched again", async (t) => {
  const server = createServer((request, response) => response.end(request.url)).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await event(server, "listening");
  const sha256 = createHash("sha256").update("/right").digest("hex");
  const from = (path) => ({ file: "a.tar", sha256, url: `http://127.0.0.1:${server.address().port}${path}` });

  await assert.rejects(download(from("/wrong")), /SHA-256 is not/);
  assert.deepEqual(readdirSync(inCache("downloads")), []);
  const path = await download(from("/wrong"), from("/right"));
  assert.equal(await download(from("/wrong")), path);
  writeFileSync(path, "damaged");
  assert.equal(readFileSync(await download(from("/right")), "utf8"), "/right");
});

test("without a toolchain, the build says in one line what to install", () => {
  const env = { POLYPLAY_CACHE: inCache(), PATH: inCache("no-programs") };
  const { status, stderr } = spawnSync(process.execPath, ["scripts/bootstrap.js", "build"], {
    cwd: root,
    env,
  });
  assert.equal(status, 1);
  assert.equal(
    String(stderr),
    "polyplay: Install micromamba, mamba or conda, or activate an Emscripten SDK.\n",
  );
});

test("the lockfile names no registry", () => {
  assert.doesNotMatch(readFileSync(join(root, "package-lock.json"), "utf8"), /"resolved"/);
});
