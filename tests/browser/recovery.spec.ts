/** Whatever stops one request, the page says why, and answers the next. */

import type { Page } from "@playwright/test";
import { builtModule, type Site } from "./site-server.ts";
import {
  codeOf,
  expect,
  openPlayground,
  programBox,
  settled,
  stateOf,
  test,
  transpose,
  typeOver,
} from "./support.ts";

/** Puts a script before the real engine's. It runs `fault` in place of a request that mentions FAULT. */
function injectFault(site: Site, fault: string) {
  site.replies.set("wasm/real.js", {
    body: builtModule("engine.js"),
  });
  site.replies.set("wasm/engine.js", {
    body: `import create from "./real.js";
      export default async (options) => {
        const engine = await create(options);
        const { stringToNewUTF8 } = engine;
        engine.stringToNewUTF8 = (text) => {
          if (text.includes("FAULT")) { ${fault} }
          return stringToNewUTF8(text);
        };
        return engine;
      };`,
  });
}

async function expectRecovery(page: Page) {
  await typeOver(programBox(page), transpose.replace("B[i][j]", "Mended[i][j]"));
  await expect(codeOf(page)).toContainText("Mended");
}

const faults = {
  "a trap": ["engine._free(0xfffffff0); engine._polyplay_request(0xfffffff0);", /The engine stopped/],
  "a full stack": ["(function deeper() { deeper(); })();", /nested too deeply/],
  "full memory": ["while (engine._malloc(1 << 24)); while (engine._malloc(16));", /limit of 768 MiB/],
} as const;

for (const [name, [fault, message]] of Object.entries(faults)) {
  test(`after ${name} in the engine, the next edit is answered`, async ({ page, site }) => {
    injectFault(site, fault);
    await openPlayground(page, { source: `// FAULT\n${transpose}` });
    await expect(page.locator("pp-status")).toContainText(message);
    await expectRecovery(page);
  });
}

test("work that never ends meets the time limit, and the next edit is answered", async ({ page, site }) => {
  injectFault(site, "for (;;);");
  await page.clock.install();
  await openPlayground(page, { source: transpose });
  await typeOver(programBox(page), `// FAULT\n${transpose}`);
  await expect(page.getByRole("button", { name: "Stop" })).toBeVisible();
  await page.clock.fastForward(60_000);
  await expect(page.locator("pp-status")).toContainText("time limit of 60 s");
  await expectRecovery(page);
});

for (const script of ["wasm/worker.js", "wasm/engine.js"]) {
  test(`a missing ${script} is not called a crash, and can be tried again`, async ({ page, site }) => {
    site.replies.set(script, { status: 404 });
    await openPlayground(page, { source: transpose });
    await expect(page.locator("pp-status")).toContainText("The engine could not be started");
    site.replies.delete(script);
    await page.getByRole("button", { name: "Try again" }).click();
    await expect(codeOf(page)).toContainText("for (");
  });
}

test("nesting is modelled up to its limit on a browser's stack, and past it the limit is named", async ({
  page,
}) => {
  const loop = "for (int i = 0; i < n; i++)";
  const nestings = (depth: number) => [
    `${loop} A[i] = ${"(".repeat(depth)}1${")".repeat(depth)};`,
    `${loop} ${"{".repeat(depth)}A[i] = 1;${"}".repeat(depth)}`,
    `${loop} A[i] = 1${" + x".repeat(4 * depth)};`,
  ];
  await openPlayground(page, { source: transpose });
  const open = async (source: string) => {
    await page.getByLabel("Files to open").setInputFiles({
      name: "deep.c",
      mimeType: "text/plain",
      buffer: Buffer.from(source),
    });
    await expect.poll(async () => (await stateOf(page)).source).toBe(source);
    await settled(page);
  };
  for (const source of nestings(240)) {
    await open(source);
    await expect(codeOf(page)).toContainText("A[i] =");
  }
  for (const source of nestings(50_000)) {
    await open(source);
    await expect(page.locator("pp-status")).toContainText(/256|1,?000/);
  }
  await expectRecovery(page);
});
