// The tarball of `npm pack`, installed outside the checkout, does the main job in each of its forms.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "@playwright/test";
import * as vite from "vite";
import { findProgram } from "../../scripts/run.js";
import { serve } from "../../wasm_bindings/src/cli/server.js";

const checkout = fileURLToPath(new URL("../..", import.meta.url));
const project = mkdtempSync(join(tmpdir(), "polyplay package "));
const nest = "for (i = 0; i < n; i++) for (j = 0; j < n; j++) A[i][j] = B[j][i];";
const ir = readFileSync(join(checkout, "examples/gallery/llvm-ir.ll"), "utf8");
const swapped = /for \((int )?j\b[\s\S]*for \((int )?i\b/;

// Neither npm's settings for this checkout nor a native engine may reach the installed copy.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_|POLYPLAY_)/.test(name)),
);
const run = (command, args, options = {}) =>
  execFileSync(command, args, { cwd: project, env, encoding: "utf8", stdio: "pipe", ...options });

function write(path, text) {
  mkdirSync(dirname(join(project, path)), { recursive: true });
  writeFileSync(join(project, path), text);
}

const script = (print) => `
  import { createEngine } from "polyplay";
  const engine = createEngine();
  const c = await engine.codegen({ source: ${JSON.stringify(nest)}, steps: "interchange i j" });
  const ir = await engine.codegen({ source: ${JSON.stringify(ir)} });
  ${print}([c.code, ir.code, JSON.stringify([...c.diagnostics, ...ir.diagnostics])].join(""));`;

function assertBothRan(output) {
  assert.match(output, swapped);
  assert.match(output, /void kernel\(/);
}

async function served(t, folder) {
  const { server, url } = await serve(join(project, folder), { port: 0 });
  t.after(() => server.close());
  return url;
}

async function open(t, url) {
  const browser = await chromium.launch({
    executablePath: process.env.POLYPLAY_CHROMIUM ?? findProgram("chromium"),
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(url);
  return page;
}

before(() => {
  const packed = run("npm", ["pack", "--ignore-scripts", "--json", "--pack-destination", project], {
    cwd: checkout,
  });
  write("package.json", '{ "type": "module" }');
  run("npm", ["install", "--offline", "--no-audit", `./${Object.values(JSON.parse(packed))[0].filename}`]);
  write("index.html", '<!doctype html><script type="module" src="main.js"></script>');
  write("main.js", script('document.body.appendChild(document.createElement("pre")).append'));
});
after(() => rmSync(project, { recursive: true }));

test("the command line", () => {
  assert.match(
    run("node_modules/.bin/polyplay", ["codegen", "-", "-t", "interchange i j"], { input: nest }),
    swapped,
  );
});

test("the API in Node, which then exits by itself", () => {
  assertBothRan(run(process.execPath, ["--input-type=module", "--eval", script("console.log")]));
});

test("the types, for Node and for a bundler", () => {
  const misuse = "// @ts-expect-error\nengine.codegen({ source: 1 });";
  write("typed.ts", `${script("console.log")}\n${misuse}`);
  for (const flags of ["--module nodenext", "--module esnext --moduleResolution bundler"]) {
    const args = `--strict --noEmit --target es2022 ${flags} typed.ts`.split(" ");
    assert.equal(run(join(checkout, "node_modules/.bin/tsc"), args), "");
  }
});

test("the API in a Vite build, with no configuration", async (t) => {
  await vite.build({ root: project, configFile: false, logLevel: "error" });
  assertBothRan(await (await open(t, await served(t, "dist"))).locator("pre").textContent());
});

test("the API in Vite's development server", async (t) => {
  const server = await vite.createServer({
    root: project,
    configFile: false,
    logLevel: "error",
    server: { host: "127.0.0.1" },
  });
  t.after(() => server.close());
  await server.listen();
  assertBothRan(await (await open(t, server.resolvedUrls.local[0])).locator("pre").textContent());
});

test("the widget, on a page at another origin", async (t) => {
  const site = await served(t, "node_modules/polyplay/dist/site");
  write(
    "notes/index.html",
    `<!doctype html><script type="module" src="${site}poly-play.js"></script>
     <poly-play steps="tile i j size=4,4 as=band,block">${nest.replaceAll("<", "&lt;")}</poly-play>`,
  );
  const page = await open(t, await served(t, "notes"));
  assert.match(
    await page
      .locator("poly-play")
      .getByText(/for \(int block/)
      .first()
      .textContent(),
    /block/,
  );
});

test("the licences of what is built in", () => {
  const notices = readFileSync(join(project, "node_modules/polyplay/dist/site/licenses.txt"), "utf8");
  for (const name of ["isl", "imath", "LLVM", "nlohmann/json", "@codemirror/view", "lit-html", "commander"]) {
    assert.ok(notices.includes(`======== ${name}`), name);
  }
});
