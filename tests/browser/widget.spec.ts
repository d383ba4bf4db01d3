/** `<poly-play>` on a teacher's page, which has another origin and the policy that the docs give. */

import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { startSite } from "./site-server.ts";
import {
  test as base,
  codeOf,
  expect,
  expectAccessible,
  leaning,
  openPlayground,
  programBox,
  settled,
  stateOf,
  stepsBox,
  transpose,
  typeOver,
} from "./support.ts";

const docs = readFileSync(new URL("../../docs/widget.md", import.meta.url), "utf8");
const policy = /^Content-Security-Policy: (.*?)```/ms.exec(docs)?.[1].replace(/\s+/g, " ");

const test = base.extend<{ visit: (body: string, files?: Record<string, string>) => Promise<void> }>({
  visit: async ({ page, site }, use) => {
    const course = await startSite();
    await use(async (body, files = {}) => {
      const script =
        body.includes("<iframe") || body.includes("poly-play.js")
          ? ""
          : `<script type="module" src="${site.url}poly-play.js"></script>`;
      course.replies.set("course.html", {
        body: `<!doctype html><html lang="en"><title>Course</title><link rel="icon" href="icon.svg"><main>${body}</main>${script}`,
        headers: { "Content-Security-Policy": policy.replaceAll("https://polyplay.example", site.origin) },
      });
      for (const [name, text] of Object.entries(files)) course.replies.set(name, { body: text });
      await page.goto(`${course.url}course.html`);
    });
    course.close();
  },
});

const widget = (source: string, attributes = "") => `<poly-play ${attributes}>\n${source}</poly-play>`;
const pointsOf = (page: Page) =>
  page.locator("pp-plot").evaluateAll((views) => views.map((view) => view.picture?.plot?.statement.length));

test("two widgets show their own plots and code, on one worker", async ({ page, visit }) => {
  await page.setViewportSize({ width: 900, height: 1600 });
  await visit(widget(transpose, 'steps="interchange i j" params="n=3"') + widget(leaning, 'params="n = 5"'));
  await expect(codeOf(page)).toHaveText([/^for \(int j.*A\[j\]\[i\]/s, /A\[i - 1\]/]);
  await expect.poll(() => pointsOf(page)).toEqual([9, 16]);
  expect(page.workers()).toHaveLength(1);
  await expectAccessible(page);
});

test("every panel works under the policy", async ({ page, visit }) => {
  await visit(
    widget(
      leaning,
      'steps="skew j by=i" panels="source steps plot code playback dependences tree math flow assumptions run json"',
    ),
  );
  await expect(codeOf(page)).toContainText("for (");
  await typeOver(stepsBox(page), "interchange i j");
  await expect(page.locator("pp-verdict")).toContainText("Illegal.");
  await expect(page.getByRole("tab")).toHaveCount(9);
  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    await expect(page.getByRole("tabpanel").locator("pp-frame .content > *")).toBeVisible();
  }
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("it starts when it is scrolled into view, and reads `src`", async ({ page, site, visit }) => {
  await visit(`${"<p>Text.</p>".repeat(200)}<poly-play src="nest.c"></poly-play>`, { "nest.c": transpose });
  await expect(page.locator("poly-play .waiting")).toBeAttached();
  await page.waitForLoadState("networkidle");
  expect(site.sent.filter(({ path }) => path.startsWith("wasm/"))).toEqual([]);
  await page.locator("poly-play").scrollIntoViewIfNeeded();
  await expect(codeOf(page)).toContainText("A[j][i]");
});

test("styles do not cross its edge, and it takes a theme", async ({ page, visit }) => {
  const styles =
    "main { letter-spacing: 9px; text-transform: uppercase; color: red } button, div { display: none }";
  await visit(
    `<link rel="stylesheet" href="course.css"><p class="muted">Mine</p>${widget(transpose, 'theme="dark"')}`,
    { "course.css": styles },
  );
  await expect(codeOf(page)).toBeVisible();
  await expect(codeOf(page)).toHaveCSS("letter-spacing", "normal");
  await expect(codeOf(page)).toHaveCSS("text-transform", "none");
  await expect(codeOf(page)).toHaveCSS("color-scheme", "dark");
  await expect(page.getByText("Mine")).toHaveCSS("color", "rgb(255, 0, 0)");
  await page.locator("poly-play").evaluate((element) => element.setAttribute("theme", "light"));
  await expect(codeOf(page)).toHaveCSS("color-scheme", "light");
});

test("scripts set properties, even before it is defined, and hear events", async ({ page, visit }) => {
  const script = `const widget = document.querySelector("poly-play");
    Object.assign(widget, { source: ${JSON.stringify(transpose)}, parameters: { n: 2 }, panels: ["steps", "plot"] });
    window.changes = [];
    document.addEventListener("polyplay-change", ({ detail }) => changes.push(detail.steps));
    document.addEventListener("polyplay-result", ({ detail }) => { window.code = detail.code; });`;
  await visit('<poly-play></poly-play><script src="course.js"></script>', { "course.js": script });
  await expect.poll(() => pointsOf(page)).toEqual([4]);
  await page.evaluate('widget.steps = "interchange i j"');
  await expect.poll(() => page.evaluate("String(window.code)")).toMatch(/^for \(int j/);
  await typeOver(stepsBox(page), "reverse i");
  await expect.poll(() => page.evaluate("[changes, widget.steps]")).toEqual([["reverse i"], "reverse i"]);
});

test("read-only locks the program, the steps and the repairs, but not the sliders", async ({
  page,
  visit,
}) => {
  await visit(widget(leaning, 'readonly steps="interchange i j" params="n=4" panels="source steps plot"'));
  await expect(page.locator("button.repair").first()).toBeDisabled();
  for (const box of [programBox(page), stepsBox(page)]) {
    await box.click();
    await page.keyboard.type("x");
    await page.keyboard.press("ControlOrMeta+/");
  }
  await page.getByRole("slider", { name: "n", exact: true }).press("ArrowRight");
  await expect.poll(() => pointsOf(page)).toEqual([16]);
  expect(await page.locator("poly-play").evaluate(({ source, steps }) => [source, steps])).toEqual([
    leaning,
    "interchange i j",
  ]);
});

test("a widget without its steps still says that they are not checked", async ({ page, visit }) => {
  await visit(widget("{ S[i] : 0 &lt;= i &lt; 4 }", 'steps="reverse i" panels="code"'));
  await expect(page.locator("pp-verdict")).toContainText("Not checked.");
});

test("an author's mistakes are named", async ({ page, visit }) => {
  await page.setViewportSize({ width: 900, height: 2400 });
  await visit(`${widget(transpose, 'params="n=many" panels="code plto" steps="tile q"')}<poly-play src="lost.c" panels="code"></poly-play>
    <poly-play panels="code">for (int i = 0; i<n; i++) if (i > 2) A[i] = 0;</poly-play>`);
  const [first, second, third] = await page.locator("poly-play").all();
  for (const text of ["n=many should be", "There is no panel plto"])
    await expect(first.getByText(text)).toBeVisible();
  await expect(first.locator("pp-verdict")).toContainText("q");
  await expect(second.getByRole("alert")).toContainText("404");
  await expect(third.getByText("Write < as &lt;")).toBeVisible();
});

test("its link opens its state in the playground", async ({ page, visit }) => {
  await visit(widget(transpose, 'steps="tile i j size=2" params="n=5"'));
  await expect(codeOf(page)).toContainText("for (");
  const [playground] = await Promise.all([
    page.context().waitForEvent("page"),
    page.getByRole("link", { name: "Open in polyplay" }).click(),
  ]);
  await settled(playground);
  expect(await stateOf(playground)).toMatchObject({
    source: transpose,
    steps: "tile i j size=2",
    parameters: { n: 5 },
  });
});

test("both kinds of embed code carry the state, and its text stays text", async ({ page, visit }) => {
  const state = {
    name: `"><img src=x> & \\end{tikzpicture}`,
    source: `// </poly-play><b>&amp;\n${transpose.replace("j < n", "j<W")}`,
    steps: 'schedule "{ S[i, j] -> [j, i] }"',
    parameters: { n: 3 },
    options: { defines: ["W=2"] },
  };
  await openPlayground(page, state);
  await expect(page).toHaveTitle(`${state.name} · polyplay`);
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByRole("dialog").getByRole("checkbox", { name: "Steps", exact: true }).check();
  const codes = await Promise.all(
    ["Widget", "Iframe"].map((name) => page.getByRole("textbox", { name }).inputValue()),
  );
  for (const [index, code] of codes.entries()) {
    await visit(code);
    const element = (index === 0 ? page : page.frameLocator("iframe")).locator("poly-play");
    await expect(codeOf(element)).toHaveText(/^for \(int j/);
    await expect(stepsBox(element)).toHaveText(state.steps);
    expect(await element.evaluate((each) => each.state)).toMatchObject(state);
    await expect(page.locator("img, b")).toHaveCount(0);
  }
});

test("an iframe with a damaged address says so", async ({ page }) => {
  await page.goto("./embed.html#v1=eJyr");
  await expect(page.getByRole("main")).toContainText("This link is damaged");
});
