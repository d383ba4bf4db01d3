// `polyplay serve` gives the site, on loopback, and nothing else.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { get } from "node:http";
import { test } from "node:test";
import { serve } from "../../wasm_bindings/src/cli/server.js";
import { cli, workspace } from "./polyplay.js";

async function smallSite(t, options = {}) {
  const space = workspace(t, {
    "site/index.html": "page",
    "site-other/file": "outside",
    "outside.txt": "outside",
  });
  symlinkSync("../outside.txt", space.path("site/link.txt"));
  const { server, url } = await serve(space.path("site"), { port: 0, ...options });
  t.after(() => server.close());
  return { ...space, server, url, port: server.address().port };
}

test("the command prints the URL of the playground", async (t) => {
  const child = spawn(process.execPath, [cli, "serve", "--port", "0"]);
  t.after(() => child.kill());
  const [line] = await Promise.race([once(child.stdout, "data"), once(child.stderr, "data")]);
  assert.match(String(line), /http:\/\/127\.0\.0\.1:\d+\//);
  const [url] = /http\S+/.exec(line);
  assert.match(await (await fetch(url)).text(), /<title>.*polyplay/i);
  const { builds } = await (await fetch(`${url}builds.json`)).json();
  const wasm = await fetch(url + builds[0].find((path) => path.endsWith("/engine.wasm")), { method: "HEAD" });
  assert.equal(wasm.headers.get("content-type"), "application/wasm");
});

test("it listens on loopback, and no path leads out of the site", async (t) => {
  const { server, port, url } = await smallSite(t);
  assert.equal(server.address().address, "127.0.0.1");
  const paths = [
    "/../outside.txt",
    "/%2e%2e%2foutside.txt",
    "/../site-other/file",
    "/link.txt",
    "/%00",
    "/%zz",
  ];
  for (const path of paths) {
    const [response] = await once(get({ host: "127.0.0.1", port, path }), "response");
    assert.equal(response.resume().statusCode, 404, path);
  }
  assert.equal((await fetch(url, { method: "POST" })).status, 405);
  assert.equal(await (await fetch(`${url}?query`)).text(), "page");
});

test("a file that is still being built is told from one that is missing", async (t) => {
  const { url } = await smallSite(t, { isBuilding: (path) => path === "/llvm.wasm" });
  const [building, missing] = await Promise.all([fetch(`${url}llvm.wasm`), fetch(`${url}other.wasm`)]);
  assert.deepEqual(
    [building.status, building.headers.has("Polyplay-Building"), missing.status],
    [503, true, 404],
  );
});

test("a port that is taken gets one line", async (t) => {
  const { port, run } = await smallSite(t);
  const { status, stderr } = run(["serve", "--port", String(port)]);
  assert.equal(status, 1);
  assert.match(stderr, /^polyplay: error: Port \d+ cannot be used: address already in use.*\n$/);
});
