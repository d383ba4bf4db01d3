/** From a keystroke in the playground to the frame that shows its plot, in Chromium. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { chromium, type Page } from "@playwright/test";
import { root } from "../scripts/cache.js";
import { findProgram } from "../scripts/run.js";
import { serve } from "../wasm_bindings/src/cli/server.js";
import { median } from "../wasm_bindings/src/run/timing.js";
import { type Finding, milliseconds, printTable, times } from "./report.js";

interface Example {
  id: string;
  file: string;
  steps: string;
  parameters: Record<string, number>;
}

type Timing = { redrawn: number; engine: number; longTasks: number };

// These run in the page. They are text, because the TypeScript loader adds helpers to functions.
const session = `document.querySelector("pp-playground")?.workspace?.session`;
const settled = `${session}?.results.value.picture && !${session}.results.value.busy`;
const watchNextKey = `window.timing = new Promise((resolve) => {
  const { results } = ${session};
  const shown = results.value.picture;
  let start, longTasks = 0;
  addEventListener("keydown", (event) => { start = event.timeStamp; }, { once: true, capture: true });
  const tasks = new PerformanceObserver((list) => { longTasks += list.getEntries().length; });
  tasks.observe({ type: "longtask" });
  const unsubscribe = results.subscribe(() => {
    if (results.value.picture === shown) return;
    unsubscribe();
    requestAnimationFrame(() => setTimeout(async () => {
      const redrawn = performance.now() - start;
      while (results.value.busy) await new Promise((go) => setTimeout(go, 10));
      const { input, plot } = results.value.picture;
      const whole = { ...input, source: input.source + "\\n\\n" };
      const asked = performance.now();
      await ${session}.ask("analyze", whole);
      await ${session}.ask("plot", { ...whole, parameters: plot?.parameters });
      const engine = performance.now() - asked;
      tasks.disconnect();
      resolve({ redrawn, engine, longTasks });
    }));
  });
}); undefined`;

async function keystroke(page: Page): Promise<Timing> {
  await page.evaluate(watchNextKey);
  await page.keyboard.press("Space");
  return page.evaluate<Timing>("window.timing");
}

export async function keystrokes(): Promise<Finding[]> {
  const gallery = join(root, "examples/gallery");
  const examples: Example[] = JSON.parse(readFileSync(join(gallery, "index.json"), "utf8")).examples;
  const { server, url } = await serve(join(root, "dist/site"), { port: 0 });
  const browser = await chromium.launch({
    executablePath: process.env.POLYPLAY_CHROMIUM || findProgram("chromium", "chromium-browser"),
  });
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    serviceWorkers: "block",
    bypassCSP: true,
  });
  const rows = [];
  for (const { id, file, steps, parameters } of examples) {
    const state = { version: 1, source: readFileSync(join(gallery, file), "utf8"), steps, parameters };
    await page.goto(`${url}#v1=${deflateSync(JSON.stringify(state)).toString("base64url")}`);
    await page.waitForFunction(
      `${session}?.results.value.picture?.input.source === ${JSON.stringify(state.source)} && ${settled}`,
    );
    await page.getByRole("textbox", { name: "Program", exact: true }).press("Control+End");
    const timings = [await keystroke(page), await keystroke(page), await keystroke(page)];
    const middle = (key: keyof Timing) => median(timings.map((timing) => timing[key]));
    rows.push({
      id,
      redrawn: middle("redrawn"),
      engine: middle("engine"),
      longTasks: timings.reduce((sum, { longTasks }) => sum + longTasks, 0),
    });
  }
  await browser.close();
  server.close();
  printTable(
    "A keystroke, in ms",
    ["Example", "Plot redrawn", "Engine, with code", "Ratio", "Long tasks"],
    rows.map(({ id, redrawn, engine, longTasks }) => [
      id,
      milliseconds(redrawn),
      milliseconds(engine),
      times(redrawn / engine),
      `${longTasks}`,
    ]),
  );
  const typical = median(rows.map(({ redrawn }) => redrawn));
  const longTasks = rows.reduce((sum, row) => sum + row.longTasks, 0);
  return [
    {
      measure: "keystroke to plot, median",
      goal: "≤ 50 ms, no long task",
      found: `${milliseconds(typical)} ms, ${longTasks} long tasks`,
      holds: typical <= 50 && longTasks === 0,
    },
  ];
}
