/** What the browser tests share. Each test gets its own host, and fails if its page throws or breaks its policy. */

import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import axe from "axe-core";
import type { State } from "../../web/src/core/state.ts";
import { type Site, startSite } from "./site-server.ts";

export { expect };

export const test = base.extend<{ site: Site }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  site: async ({}, use) => {
    const site = await startSite();
    await use(site);
    site.close();
  },
  baseURL: ({ site }, use) => use(site.url),
  page: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    page.on("console", (message) => {
      // Typing over coloured text makes Chromium itself try a style attribute, from no script of ours.
      const browsersOwn = message.text().includes("inline style") && !message.location().url.endsWith(".js");
      if (/Content.Security.Policy/.test(message.text()) && !browsersOwn) faults.push(message.text());
    });
    await use(page);
    expect(faults).toEqual([]);
  },
});

/** Its arrows have distance (1, −1), so an interchange is illegal. */
export const leaning = `for (int i = 1; i < n; i++)
  for (int j = 0; j < n - 1; j++)
    S: A[i][j] = A[i - 1][j + 1] + 1;
`;

/** It has no dependences. */
export const transpose = `for (int i = 0; i < n; i++)
  for (int j = 0; j < n; j++)
    S: B[i][j] = A[j][i];
`;

export type Opening = Partial<Omit<State, "options">> & { options?: Partial<State["options"]> };

/** A share link's fragment, made without the page's own code. */
export function fragmentFor(state: Opening): string {
  return `#v1=${deflateSync(JSON.stringify({ version: 1, ...state })).toString("base64url")}`;
}

/** Waits until the engine has answered for the newest state. */
export async function settled(page: Page): Promise<void> {
  await page.waitForFunction(() => {
    const results = document.querySelector<Playground>("pp-playground")?.workspace?.session.results.value;
    return results && !results.busy && (results.latest || results.failure);
  });
}

export async function openPlayground(page: Page, state?: Opening): Promise<void> {
  await page.goto("about:blank");
  await page.goto(`./${state ? fragmentFor(state) : ""}`);
  await settled(page);
}

type Playground = Element & { workspace: import("../../web/src/app/workspace.ts").Workspace };

export function stateOf(page: Page): Promise<State> {
  return page.locator("pp-playground").evaluate((root: Playground) => root.workspace.session.store.value);
}

export const programBox = (within: Page | Locator) =>
  within.getByRole("textbox", { name: "Program", exact: true });
export const stepsBox = (within: Page | Locator) =>
  within.getByRole("textbox", { name: "Steps", exact: true });
export const codeOf = (within: Page | Locator) => within.getByRole("group", { name: "Generated code" });

/**
 * Replaces an editor's text as a user does. Playwright's `fill` selects behind CodeMirror's back, so an update of
 * the editor at that moment puts the cursor back, and the new text lands beside the old.
 */
export async function typeOver(box: Locator, text: string): Promise<void> {
  await box.press("ControlOrMeta+a");
  await (text === "" ? box.press("Delete") : box.page().keyboard.insertText(text));
}

/** The site's files that the service worker has kept so far. */
export const keptPaths = (page: Page) =>
  page.evaluate(async () => {
    const [name] = await caches.keys();
    if (name === undefined) return [];
    return (await (await caches.open(name)).keys()).map(({ url }) => url.replace(/.*\/folder\//, ""));
  });

export async function expectSteps(page: Page, steps: string): Promise<void> {
  await expect.poll(async () => (await stateOf(page)).steps).toBe(steps);
}

export async function chooseFromFileMenu(page: Page, item: string): Promise<void> {
  await page.getByRole("button", { name: "File", exact: true }).click();
  await page.getByRole("group", { name: "File" }).getByRole("button", { name: item }).click();
}

/** `item` is part of the name of an item of the File menu, such as `TikZ`. */
export async function exported(page: Page, item: string): Promise<{ name: string; bytes: Buffer }> {
  const [download] = await Promise.all([page.waitForEvent("download"), chooseFromFileMenu(page, item)]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

/** Fails on whatever axe-core finds serious or critical, once the answers that are faded as outdated have gone. */
export async function expectAccessible(page: Page): Promise<void> {
  await page.waitForFunction(
    () =>
      !document.querySelector<Playground>("pp-playground")?.workspace?.session.results.value.busy &&
      !document.getAnimations().some((one) => one instanceof CSSTransition && one.playState === "running"),
  );
  await page.evaluate(`void (window.axe || (() => { ${axe.source} })())`);
  const { violations } = await page.evaluate<axe.AxeResults>(
    "axe.run({ resultTypes: ['violations'], preload: false })",
  );
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
  ).toEqual([]);
}
