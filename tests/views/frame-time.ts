/**
 * Measures, and does not judge, the plot's frames with about 20,000 points in each of two panes. It needs the
 * built site: `node --import tsx tests/views/frame-time.ts`.
 */

import { chromium } from "@playwright/test";
import config from "../../playwright.config.ts";
import { startSite } from "../browser/site-server.ts";
import { fragmentFor, settled } from "../browser/support.ts";

const source = `for (int t = 0; t < n; t++)
  for (int i = 1; i <= n; i++)
    A[t + 1][i] = A[t][i - 1] + A[t][i] + A[t][i + 1];`;
const frames = 36;

/** Each is the body of a function of the frame's number `k`, run in the page. */
const motions = {
  pan: "press(k % 2 ? 'ArrowLeft' : 'ArrowRight', true)",
  zoom: "press(k % 12 < 6 ? '+' : '-')",
  point: "session.hover({ kind: 'point', index: k * 500 })",
  morph: "if (k % 10 === 0) surface.getRootNode().querySelector('.zoom button').click()",
  playback: "session.hover(); session.playhead.value = k * 550",
};

const site = await startSite();
const browser = await chromium.launch(config.use?.launchOptions);
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, serviceWorkers: "block" });
  page.setDefaultTimeout(180_000);
  const steps = "skew i by=t\ntile t i size=16,16";
  await page.goto(
    site.url + fragmentFor({ source, steps, parameters: { n: 141 }, view: { tab: "playback" } }),
  );
  await settled(page);
  const surface = await page.locator("[data-side=after] .surface:has(canvas)").elementHandle();
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const busy = async () =>
    (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
  for (const [name, motion] of Object.entries(motions)) {
    const run = await page.evaluateHandle(`async (surface) => {
      const { session } = document.querySelector("pp-playground").workspace;
      const press = (key, shiftKey) => surface.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey }));
      const times = [];
      for (let k = 0; k < ${frames}; k++) {
        const start = performance.now();
        ${motion};
        await new Promise(requestAnimationFrame);
        times.push(performance.now() - start);
      }
      return times.sort((a, b) => a - b)[${frames / 2}];
    }`);
    const before = await busy();
    const median = await run.evaluate((frames, element) => frames(element), surface);
    const cost = (1000 * ((await busy()) - before)) / frames;
    console.log(
      `${name}: ${cost.toFixed(1)} ms of the main thread a frame; median frame ${median.toFixed(1)} ms`,
    );
    await page.waitForTimeout(700);
  }
} finally {
  await browser.close();
  site.close();
}
