/** The plot: reading it, moving about in it, and reshaping the loops through it. */

import {
  expect,
  expectAccessible,
  expectSteps,
  leaning,
  openPlayground,
  programBox,
  stateOf,
  stepsBox,
  test,
  transpose,
  typeOver,
} from "./support.ts";
import { dragTo, expectMarks, pane, product, spot, twoLoops } from "./views-support.ts";

const n6 = { n: 6 };

test("a point lights up its source, and a click shows its dependences both ways", async ({ page }) => {
  await openPlayground(page, {
    source: leaning,
    steps: "skew j by=i",
    parameters: n6,
    view: { tab: "dependences" },
  });
  const [before, after] = [pane(page, "before"), pane(page, "after")];
  await expectMarks(before, "points", 25);
  await expectMarks(after, "arrows flow", 16);
  const { x, y } = await spot(after, 5, 3);
  await page.mouse.move(x, y);
  await expect(after.locator(".tip")).toContainText("S(3,2) runs 13th");
  await expect(programBox(page).locator(".lit").first()).toBeVisible();
  await expect(page.locator("pp-dependences tr.lit")).toHaveCount(1);
  await expectMarks(before, "rings", 1);

  await page.mouse.click(x, y);
  const card = page.getByRole("group", { name: "Selected point" });
  await expect(card).toContainText("reads A[2][3]; writes A[3][2]");
  await expect(card.locator(".incoming button")).toHaveText(["S(2,3)"]);
  await expect(card.locator(".outgoing button")).toHaveText(["S(4,1)"]);
  await expectMarks(before, "points", 5);
  await expectAccessible(page);
  await card.getByRole("button", { name: "S(4,1)" }).click();
  await expect(card.locator(".outgoing button")).toHaveText(["S(5,0)"]);
});

test("an arrow names its ends, and a source line picks out its points", async ({ page }) => {
  await openPlayground(page, { source: twoLoops, parameters: n6 });
  const plot = pane(page, "before");
  const [from, to] = [await spot(plot, 3, "P"), await spot(plot, 2, "Q")];
  await page.mouse.move((from.x + to.x) / 2, (from.y + to.y) / 2);
  await expect(plot.locator(".tip")).toHaveText("P(3) → Q(2): flow dependence on B");
  await page.mouse.move(0, 0);
  await programBox(page)
    .locator(".cm-line", { hasText: "C[i]" })
    .hover({ position: { x: 60, y: 8 } });
  await expectMarks(plot, "points", 5);
  await expectMarks(plot, "points faded", 6);
});

test("violated dependences are red and crossed, with the witness named", async ({ page }) => {
  await openPlayground(page, { source: leaning, steps: "interchange i j", parameters: n6 });
  const after = pane(page, "after");
  await expectMarks(after, "arrows violated", 16);
  await expectMarks(after, "witness", 2);
  await expect(after.locator("[data-role=crosses]").first()).toBeAttached();
  await expect(after.locator("text.halo")).toHaveText(["S(1,1)", "S(2,0)"]);
  await expect(after.getByRole("application")).toHaveAccessibleName(
    /25 points.*16 violated, such as S\(1,1\) to S\(2,0\)/,
  );
});

test("dragging skews and tiles, with a verdict before the step is written, and undo takes it back", async ({
  page,
}) => {
  await openPlayground(page, { source: leaning, parameters: n6 });
  await page.getByRole("button", { name: "Tile", exact: true }).click();
  await dragTo(page, await spot(pane(page, "before"), 0, 1), await spot(pane(page, "before"), 2, 2));
  await expect(page.locator("pp-plot .tip")).toHaveText(/tile i j size=2,3\s+illegal/);
  await expectSteps(page, "");
  await page.mouse.up();
  await expectSteps(page, "tile i j size=2,3");

  const after = pane(page, "after");
  await page.getByRole("button", { name: "Skew", exact: true }).click();
  await dragTo(page, await spot(after, 0, 3), await spot(after, 2, 3));
  await expect(after.locator(".tip")).toHaveText(/skew j by=i factor=1\s+legal/);
  await page.mouse.up();
  await expectSteps(page, "skew j by=i factor=1\ntile i j size=2,3");
  await expectMarks(after, "arrows violated", 0);
  await page.getByRole("button", { name: "Undo" }).click();
  await expectSteps(page, "tile i j size=2,3");
});

test("dragging a statement shifts it, and Escape drops a drag", async ({ page }) => {
  await openPlayground(page, { source: twoLoops, steps: "fuse P.i Q.i", parameters: n6 });
  const after = pane(page, "after");
  await expectMarks(after, "arrows violated", 5);
  await page.getByRole("button", { name: "Shift", exact: true }).click();
  await dragTo(page, await spot(after, 1, "Q"), await spot(after, 4, "Q"));
  await page.keyboard.press("Escape");
  await page.mouse.up();
  await dragTo(page, await spot(after, 1, "Q"), await spot(after, 2, "Q"));
  await page.mouse.up();
  await expectSteps(page, "shift Q.i by=1\nfuse P.i Q.i");
  await expectMarks(after, "arrows violated", 0);
});

test("the keyboard alone walks the points, skews, tiles and opens a loop's menu", async ({ page }) => {
  await openPlayground(page, { source: leaning, parameters: n6 });
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await pane(page, "before").getByRole("application").focus();
  await press("Home", "ArrowDown", "ArrowRight", "PageDown");
  await expect(page.locator("pp-plot [aria-live] .tip")).toContainText("S(2,2) runs 8th");

  await press("Tab", "Enter");
  await expect(page.getByRole("menuitem", { name: /^interchange/ })).toContainText("illegal");
  await expect(page.getByRole("menuitem", { name: /^reverse j/ })).toContainText("✓ legal");
  await expectAccessible(page);
  await press("ArrowDown");
  await expect(page.getByRole("menuitem").nth(1)).toBeFocused();
  await press("Escape");
  await expect(page.getByRole("button", { name: "Steps for loop j" })).toBeFocused();

  await page.getByRole("button", { name: "Skew", exact: true }).press("Enter");
  await press("ArrowRight", "ArrowRight", "ArrowLeft", "Enter");
  await expectSteps(page, "skew j by=i factor=1");
  await expect(pane(page, "after")).toBeVisible();
  await page.getByRole("button", { name: "Tile", exact: true }).press("Enter");
  await press("ArrowRight", "ArrowRight", "ArrowDown", "Enter");
  await expectSteps(page, "skew j by=i factor=1\ntile i j size=2,3");
});

test("zoom and pan move the points and their labels together", async ({ page }) => {
  await openPlayground(page, { source: transpose, parameters: { n: 10 } });
  const plot = pane(page, "before");
  const pitch = async () => (await spot(plot, 5, 5)).x - (await spot(plot, 4, 5)).x;
  const [whole, centre] = [await pitch(), await spot(plot, 5, 5)];
  await plot.getByRole("button", { name: "Zoom in" }).click();
  await expect.poll(pitch).toBeCloseTo(1.5 * whole, 0);
  await dragTo(page, centre, { x: centre.x - 40, y: centre.y - 30 });
  await page.mouse.up();
  const { x, y } = await spot(plot, 5, 6);
  await page.mouse.move(x, y);
  await expect(plot.locator(".tip")).toContainText("S(6,5)");
  await page.mouse.wheel(0, -100);
  await expect.poll(pitch).toBeGreaterThan(1.6 * whole);
  await page.keyboard.press("0");
  await expect.poll(pitch).toBeCloseTo(whole, 0);
});

test("a new step morphs the plot, unless motion is reduced", async ({ page }) => {
  for (const reducedMotion of ["no-preference", "reduce"] as const) {
    await page.emulateMedia({ reducedMotion });
    await openPlayground(page, { source: transpose, parameters: n6 });
    await pane(page, "before").evaluate((plot) => {
      new MutationObserver(() => plot.setAttribute("data-morphed", "")).observe(plot, {
        attributeFilter: ["morphing"],
      });
    });
    await typeOver(stepsBox(page), "interchange i j");
    await spot(pane(page, "after"), 0, 0);
    await expect(page.locator("[data-morphed]")).toHaveCount(reducedMotion === "reduce" ? 0 : 1);
  }
});

test("a deep nest has axes, slices, colourings and a table, all kept in the state", async ({ page }) => {
  await openPlayground(page, { source: product, parameters: { n: 4 } });
  const plot = pane(page, "before");
  await page.getByRole("button", { name: "Plot options" }).click();
  await page.getByLabel("Across").selectOption("j");
  await page.getByLabel(/^Down/).selectOption("i");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await page.getByRole("slider", { name: "slice at k" }).fill("2");
  const { x, y } = await spot(plot, 1, 3);
  await page.mouse.move(x, y);
  await expect(plot.locator(".tip")).toContainText("S(3,1,2)");
  await page.getByRole("combobox", { name: "Colour by" }).selectOption("wavefront");
  await expect(page.getByRole("group", { name: "Legend" })).toContainText("4 steps");
  expect((await stateOf(page)).view).toMatchObject({ "plot.axes.before": "j,i", "plot.slice.k": 2 });

  await page.getByRole("button", { name: "Plot options" }).click();
  await page.getByLabel("Show as a table").check();
  await expect(page.locator("pp-point-table tbody tr")).toHaveCount(64);
  await expect(page.getByRole("row", { name: /^S\(0,0,1\)/ })).toContainText("S(0,0,0)");
  await expectAccessible(page);
});

test("3D is downloaded on first use, turns, and finds points", async ({ page, site }) => {
  await openPlayground(page, { source: product, steps: "tile i j k size=2,2,2", parameters: { n: 4 } });
  const downloaded = () => site.sent.some(({ path }) => path.includes("solid-pane"));
  expect(downloaded()).toBe(false);
  await page.getByRole("button", { name: "3D" }).click();
  const plot = pane(page, "after");
  await expect(plot.locator("canvas")).toBeVisible();
  expect(downloaded()).toBe(true);
  await plot.getByRole("application").focus();
  const first = await plot.locator("canvas").screenshot();
  await page.keyboard.press("ArrowLeft");
  expect((await plot.locator("canvas").screenshot()).equals(first)).toBe(false);
  await page.keyboard.press("End");
  const ring = await plot.locator("[data-role=rings]").boundingBox();
  await page.keyboard.press("Home");
  if (ring) await page.mouse.click(ring.x + ring.width / 2, ring.y + ring.height / 2);
  await expect(page.getByRole("group", { name: "Selected point" })).toContainText("S(3,3,3) runs 64th");
  await expectAccessible(page);
});

test("without WebGL, 3D says so and leads back", async ({ page }) => {
  await page.addInitScript(() => {
    HTMLCanvasElement.prototype.getContext = () => null;
  });
  await openPlayground(page, { source: product, parameters: { n: 4 }, view: { "plot.dimensions": 3 } });
  await expect(page.getByText("3D needs WebGL")).toBeVisible();
  await page.getByRole("button", { name: "Show slices in 2D" }).click();
  await expectMarks(pane(page, "before"), "points", 16);
});

test("a huge space is drawn on a canvas and says what it left out; an empty one says so too", async ({
  page,
}) => {
  await openPlayground(page, { source: leaning, parameters: { n: 1000 } });
  const plot = pane(page, "before");
  await expect(page.locator("pp-plot").getByRole("status")).toContainText(/of 998,?001 points/);
  await expect(plot.locator("canvas")).toBeVisible();
  const { x, y } = await spot(plot, 100, 100);
  await page.mouse.move(x, y);
  await expect(plot.locator(".tip")).toContainText(/S\((99|100|101),(99|100|101)\)/);
  await openPlayground(page, { source: leaning, parameters: { n: 1 } });
  await expect(page.getByText("No statement runs for these parameter values.")).toBeVisible();
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 375, height: 740 }, hasTouch: true });

  test("one order shows at a time, a tap selects, and two fingers zoom", async ({ page }) => {
    await openPlayground(page, { source: leaning, steps: "skew j by=i", parameters: n6 });
    await expect(pane(page, "before")).toHaveCount(0);
    await page.getByRole("button", { name: "Before", exact: true }).tap();
    const plot = pane(page, "before");
    await plot.scrollIntoViewIfNeeded();
    const { x, y } = await spot(plot, 2, 3);
    await page.touchscreen.tap(x + 8, y);
    await expect(page.getByRole("group", { name: "Selected point" })).toContainText("S(3,2)");

    const pitch = async () => (await spot(plot, 2, 3)).y - (await spot(plot, 2, 2)).y;
    const whole = await pitch();
    const browser = await page.context().newCDPSession(page);
    for (const [type, apart] of [
      ["touchStart", 40],
      ["touchMove", 50],
      ["touchMove", 60],
    ] as const) {
      await browser.send("Input.dispatchTouchEvent", {
        type,
        touchPoints: [
          { x: x - apart, y },
          { x: x + apart, y },
        ],
      });
    }
    await expect.poll(pitch).toBeGreaterThan(1.3 * whole);
  });
});

test("colouring by misses shows what an interchange costs", async ({ page }) => {
  const source = "for (int i = 0; i < 16; i++) for (int j = 0; j < 16; j++) A[i][j] = 0;";
  const declared = `void kernel(double A[16][16]) { ${source} }`;
  await openPlayground(page, {
    source: declared,
    steps: "interchange i j",
    view: { "run.cache": "256,32,0" },
  });
  await page.getByRole("combobox", { name: "Colour by" }).selectOption("misses");
  await expect(page.getByRole("group", { name: "Legend" })).toContainText("in all 64 before, 256 after");
});
