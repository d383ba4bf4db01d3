/** The views under the plot, and their links to it. */

import {
  expect,
  expectAccessible,
  expectSteps,
  leaning,
  openPlayground,
  programBox,
  test,
  transpose,
} from "./support.ts";
import { expectMarks, pane, twoLoops } from "./views-support.ts";

const jagged = `void kernel(int n, int m, double A[n]) {
  for (int i = 0; i < n; i++) {
    if (i == 100)
      abort();
    if (A[i] > 0)
      A[i] = 0;
    if (i == m)
      break;
  }
}
`;

test("playback steps through both orders, with the elements read and written", async ({ page }) => {
  await openPlayground(page, {
    source: transpose,
    steps: "interchange i j",
    parameters: { n: 4 },
    view: { tab: "playback" },
  });
  const arrays = (side: string) => page.getByRole("group", { name: `${side} arrays` });
  await page.getByRole("slider", { name: "Place in the order" }).fill("5");
  await page.getByRole("button", { name: "Step forward" }).click();
  await expect(arrays("Before")).toContainText("S(1,2) reads A[2][1]; writes B[1][2]");
  await expect(arrays("After")).toContainText("S(2,1) reads A[1][2]; writes B[2][1]");
  await expectMarks(arrays("After"), "written", 1);
  await expectMarks(pane(page, "after"), "points", 7);
  await page.getByRole("button", { name: "Play", exact: true }).click();
  await expect(page.locator("pp-playback")).toContainText("16 of 16");
  await page.getByLabel("Parallel loops at once").check();
  await page.getByRole("button", { name: "Step forward" }).click();
  await expect(arrays("After")).toContainText("16 points at once");
});

test("playback shows a packed buffer beside its array, and marks both the cell and the element", async ({
  page,
}) => {
  await openPlayground(page, {
    source: transpose,
    steps: "pack A at=i",
    parameters: { n: 4 },
    view: { tab: "playback" },
  });
  const arrays = (side: string) => page.getByRole("group", { name: `${side} arrays` });
  await page.getByRole("slider", { name: "Place in the order" }).fill("6");
  await expect(arrays("After")).toContainText("packed A");
  await expect(arrays("Before")).not.toContainText("packed");
  await expectMarks(arrays("Before"), "read", 1);
  await expectMarks(arrays("After"), "read", 2);
});

test("an array element lights up the points that touch it, and leaving playback restores the plot", async ({
  page,
}) => {
  await openPlayground(page, { source: twoLoops, parameters: { n: 6 }, view: { tab: "playback" } });
  await page.getByRole("application", { name: /^B, 0 to 5/ }).focus();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("ArrowRight");
  await expect(page.locator("pp-playback")).toContainText("B[1] is touched by 2 points");
  await expectMarks(pane(page, "before"), "rings", 2);
  await page.getByRole("button", { name: "Step forward" }).click();
  await expectMarks(pane(page, "before"), "points", 1);
  await page.getByRole("tab", { name: "Dependences" }).click();
  await expectMarks(pane(page, "before"), "points", 11);
});

test("the table gives distances before and after, and a row lights up its arrows", async ({ page }) => {
  await openPlayground(page, {
    source: leaning,
    steps: "interchange i j",
    parameters: { n: 6 },
    view: { tab: "dependences" },
  });
  const row = page.getByRole("row", { name: "S → S" });
  await expect(row.getByRole("cell")).toHaveText([
    /violated/,
    /flow/,
    "A",
    /\(1, −1\)/,
    "(<, >)",
    /\(−1, 1\)/,
    "(>, <)",
  ]);
  await row.hover();
  await expectMarks(pane(page, "after"), "lit-arrows", 16);
  await expect(page.locator("pp-dependences .edge.lit.violated")).toHaveCount(1);
});

test("memory-based dependences come on request", async ({ page }) => {
  await openPlayground(page, {
    source: "for (int i = 0; i < n; i++) S: s += A[i];",
    view: { tab: "dependences" },
  });
  const row = page.getByRole("row", { name: "flow" });
  await expect(row).toContainText("(1)");
  await page.getByLabel("Memory-based").check();
  await expect(row).toContainText("(∗)");
});

test("the schedule tree marks parallel loops and bands, and its menu adds a step", async ({ page }) => {
  await openPlayground(page, { source: leaning, view: { tab: "tree" } });
  const tree = page.locator("pp-schedule-tree");
  await expect(tree.locator(".node")).toHaveText([
    /for i\s+sequential/,
    /for j\s+parallel/,
    /S\s+.*A\[i\]\[j\]/,
  ]);
  await expect(tree).not.toContainText("permutable");
  await tree.getByRole("button", { name: "Steps for j" }).click();
  await page
    .getByRole("menuitem", { name: /^skew j by=i/ })
    .first()
    .click();
  await expectSteps(page, "skew j by=i factor=1");
  await expect(tree.getByRole("list", { name: "Schedule tree After" })).toContainText(
    /permutable band of 2[\s\S]*= i \+ j/,
  );
});

test("a domain reads as inequalities, a matrix and isl, with its count; a schedule as 2d+1", async ({
  page,
}) => {
  const source = "for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) S: A[i][j] = 0;";
  await openPlayground(page, {
    source,
    steps: "interchange i j",
    parameters: { n: 6 },
    view: { tab: "math" },
  });
  const math = page.locator("pp-mathematics");
  await expect(math).toContainText("21 points at n = 6");
  await expect(math.getByRole("listitem").filter({ hasText: "j ≤ i" })).toBeVisible();
  await math.getByRole("button", { name: "Schedules" }).click();
  await expect(math).toContainText("S[i, j] → [0, j, 0, i, 0]");
  await math.getByRole("button", { name: "Domains" }).click();
  await math.getByRole("button", { name: "Matrix" }).click();
  await expect(math.getByRole("columnheader")).toHaveText(["i", "j", "n", "1"]);
  await expect(math.getByRole("row", { name: "1 −1 0 0 ≥ 0" })).toBeVisible();
  await math.getByRole("button", { name: "isl" }).click();
  await expect(math.locator("pre")).toContainText("[n] -> { S[i, j] :");
});

test("the flow graph marks boxed and error blocks and steps through its passes", async ({ page }) => {
  await openPlayground(page, { source: jagged, view: { tab: "flow" } });
  const graph = page.locator("pp-flow-graph");
  await expect(graph.locator(".box.error")).toContainText("abort");
  await expect(graph.locator(".box.boxed").first()).toBeVisible();
  await expect(graph.locator(".jump.back")).toHaveCount(1);
  await expect(graph.locator(".graph > .sets .invalid").first()).toContainText("100");
  const domains = () => graph.locator(".graph > .sets").allTextContents();
  const finished = await domains();
  await graph.getByRole("button", { name: "Next pass" }).click();
  await expect(graph.locator(".graph > .changed").first()).toBeAttached();
  expect(await domains()).not.toEqual(finished);
});

test("an assumption is tied to its line", async ({ page }) => {
  await openPlayground(page, { source: jagged, view: { tab: "assumptions" } });
  const item = page.locator("pp-assumptions li", { hasText: "must not hold" });
  await expect(item).toContainText("101");
  await item.getByRole("button", { name: "line 3" }).focus();
  await expect(programBox(page).locator(".cm-line", { has: page.locator(".lit") })).toContainText("i == 100");
});

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 375],
] as const) {
  test(`every view is accessible and fits, ${colorScheme} at ${width} pixels`, async ({ page }) => {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const source = `void kernel(int n, double *A, double *B, double *C) {\n${twoLoops}}`;
    await openPlayground(page, { source, steps: "fuse P.i Q.i", view: { "math.form": "matrix" } });
    for (const [tab, shown] of [
      ["Playback", "pp-playback .array"],
      ["Dependences", "pp-dependences .node"],
      ["Schedule tree", "pp-schedule-tree .node"],
      ["Mathematics", "pp-mathematics table"],
      ["Control flow", "pp-flow-graph .box"],
      ["Assumptions", "pp-assumptions li"],
    ]) {
      await page.getByRole("tab", { name: tab }).click();
      await page.locator(shown).first().hover();
      await expectAccessible(page);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    }
  });
}
