/** What a first visit downloads, with each file gzipped. A kilobyte is 1,000 bytes. */

import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import type { Site } from "./site-server.ts";
import {
  codeOf,
  expect,
  leaning,
  openPlayground,
  programBox,
  stepsBox,
  test,
  transpose,
  typeOver,
} from "./support.ts";

async function kilobytes(page: Page, site: Site): Promise<number> {
  await page.waitForLoadState("networkidle");
  expect(site.sent.map(({ path }) => path)).toContain("wasm/starter.wasm");
  const total = site.sent.reduce((sum, { body }) => sum + gzipSync(body).length, 0) / 1000;
  console.log(`${total.toFixed(0)} KB in ${site.sent.length} files`);
  return total;
}

test("the page and its first result need at most 1,300 KB", async ({ page, site }) => {
  await openPlayground(page);
  await expect(programBox(page)).toBeVisible();
  await expect(codeOf(page)).toContainText("for (");
  expect(await kilobytes(page, site)).toBeLessThanOrEqual(1300);
});

test("two widgets need at most 1,200 KB", async ({ page, site }) => {
  const widgets = [transpose, leaning].map(
    (source) => `<poly-play steps="skew j by=i; tile i j size=4">${source}</poly-play>`,
  );
  site.replies.set("two.html", {
    body: `<!doctype html><script type="module" src="poly-play.js"></script>${widgets.join("")}`,
  });
  await page.goto("./two.html");
  await page.locator("poly-play").last().scrollIntoViewIfNeeded();
  await expect(codeOf(page)).toHaveText([/for \(/, /for \(/]);
  expect(await kilobytes(page, site)).toBeLessThanOrEqual(1200);
});

test("what the starter lacks is fetched on first use, and answers the same request", async ({
  page,
  site,
}) => {
  const paths = () => site.sent.map(({ path }) => path);
  await openPlayground(page, { source: transpose, steps: "tile i j size=4" });
  expect(paths()).not.toContain("wasm/engine.wasm");
  await typeOver(stepsBox(page), "auto");
  await expect(codeOf(page)).toContainText("ti += 32");
  expect(paths()).toContain("wasm/engine.wasm");
});
