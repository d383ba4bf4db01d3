/** A first visit: paste a matrix product, type `auto`, and find out what it did, why, and what it touches. */

import {
  codeOf,
  expect,
  expectAccessible,
  expectSteps,
  exported,
  openPlayground,
  programBox,
  settled,
  stepsBox,
  test,
  transpose,
  typeOver,
} from "./support.ts";
import { expectMarks, pane, product } from "./views-support.ts";

test("each step of `auto` has its reason, and a click shows the order and the code after it", async ({
  page,
}) => {
  await openPlayground(page, { source: product, steps: "auto" });
  const steps = page.getByRole("list", { name: "Story of the script" }).getByRole("button");
  const tile = steps.filter({ hasText: /\d\s*tile / }).first();
  await expect(tile).toContainText("cache");
  await tile.click();
  await expect(page.locator("pp-chapter-bar")).toContainText(/After step \d of \d+\s*tile/);
  await expect(codeOf(page).locator(".changed").first()).toContainText("for (");
  await expect(codeOf(page).getByText("C[i][j] += A[i][k] * B[k][j];")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Next step" }).click();
  await expect(tile).toHaveAttribute("aria-pressed", "false");
  await expectSteps(page, "auto");
  await typeOver(stepsBox(page), "interchange j k");
  await expect(page.locator("pp-chapter-bar")).toHaveCount(0);
});

test("large tiles are drawn as tiles, and zoom to a register tile, which Memory and the export follow", async ({
  page,
}) => {
  const steps = "tile i j k size=64,256,32; jam i factor=4";
  await openPlayground(page, { source: product, steps, view: { tab: "memory" } });
  const plot = pane(page, "after");
  await expectMarks(plot, "blocks", 16);
  const rows = page.getByRole("table", { name: "Footprints" }).getByRole("row");
  // 64 × 256 of C, 64 × 32 of A and 32 × 256 of B.
  await expect(rows.filter({ hasText: "one tk" })).toContainText(/208 KiB.*fits L2/s);
  expect(String((await exported(page, "SVG")).bytes)).toContain("After, n = 512");
  await expectAccessible(page);
  await plot.getByRole("application").click();
  await expect(plot).toContainText("register tiles in one tile");
  await plot.getByRole("application").press("Enter");
  await expectMarks(plot, "blocks", 4);
  await expect(page.getByRole("group", { name: "Parts of the arrays" })).toContainText("32 B");
  await page.getByRole("button", { name: "Real sizes" }).click();
  await expectMarks(pane(page, "after"), "points", 36);
});

test("the manual is linked from the page and from a message, and its examples are live", async ({ page }) => {
  await openPlayground(page, { source: transpose, steps: "tlie i" });
  await expect(page.getByRole("link", { name: "All the steps" })).toHaveAttribute(
    "href",
    /manual\/steps\.html$/,
  );
  await page.goto((await page.getByRole("link", { name: "Manual" }).getAttribute("href")) ?? "");
  await page.locator("poly-play").first().scrollIntoViewIfNeeded();
  await expectMarks(page.locator("poly-play").first(), "points", 21);
  await page.getByRole("link", { name: "Glossary", exact: true }).click();
  await expect(page.getByRole("row", { name: /^Witness/ })).toBeVisible();
  await expectAccessible(page);
});

test("counts are formulas, with their values at the plot's sizes", async ({ page }) => {
  await openPlayground(page, {
    source: product,
    parameters: { n: 5 },
    view: { tab: "math", "math.topic": "counts" },
  });
  await expect(page.getByRole("tabpanel")).toContainText(/2n³\s+if n > 0\s+250 at n\s=\s5/);
});

test("the whole file is a function, and has the steps of every region", async ({ page }) => {
  await openPlayground(page, { source: transpose, view: { "code.whole": true } });
  await expect(codeOf(page)).toContainText("void nest(int n, double B[restrict][n], double A[restrict][n])");
  const fn = (name: string) =>
    `void ${name}(int n, double A[restrict][n], double B[restrict][n]) {\n${transpose}}\n`;
  await openPlayground(page, { source: fn("f") + fn("g"), steps: "reverse i", view: { "code.whole": true } });
  await page.getByRole("combobox", { name: "Region" }).selectOption("2");
  await typeOver(stepsBox(page), "reverse j");
  await expect(codeOf(page)).toContainText(/i--.*void g.*j--/s);
  expect(String((await exported(page, "Transformed code")).bytes)).toMatch(/i--.*void g.*j--/s);

  await typeOver(stepsBox(page), "");
  await typeOver(programBox(page), product);
  await settled(page);
  await expect(codeOf(page)).toContainText("C[i][j]");
});
