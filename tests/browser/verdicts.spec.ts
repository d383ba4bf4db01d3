/** The page says only what the engine checked, and what a run compared. */

import { expect, expectAccessible, openPlayground, test } from "./support.ts";

const sums = "for (i = 0; i < n; i++)\n  for (j = 0; j < n; j++)\n    y[i] += A[i][j];";
const domain = "[n] -> { S[i, j] : 0 <= j <= i < n }";

test("a floating-point reduction and its repair say that rounding may change", async ({ page }) => {
  await openPlayground(page, { source: sums, steps: "parallel j" });
  await page.getByRole("button", { name: /reduce=y.*rounding may change/s }).click();
  const verdict = page.locator("pp-verdict");
  await expect(verdict).toContainText("The rounding of y may change");
  await expect(verdict).not.toContainText("same result");
  await expectAccessible(page);
});

test("without accesses nothing is called legal or parallel", async ({ page }) => {
  await openPlayground(page, { source: domain, steps: "interchange i j", view: { tab: "tree" } });
  for (const part of ["pp-verdict", "pp-schedule-tree"]) {
    await expect(page.locator(part)).toContainText(/not checked/i);
    await expect(page.locator(part)).not.toContainText(/legal|parallel|permutable/i);
  }
  await expectAccessible(page);
  await page.getByTitle("Steps for loop i").first().click();
  await expect(page.getByRole("menuitem", { name: /^reverse i/ })).toContainText("not checked");
  await expect(page.getByRole("menu")).not.toContainText("legal");
});

for (const [steps, n, outcome] of [
  ["parallel j reduce=y", 50, /Rounding differs.*run backward/s],
  ["parallel j", 50, /Different result.*loop j race on y\[0\]/s],
  ["reverse i", 0, /No statement in the loops ran.*Not tested/s],
] as const) {
  test(`a run of "${steps}" at n = ${n} names its outcome`, async ({ page }) => {
    await openPlayground(page, { source: sums, steps, view: { tab: "run", "run.size.n": n } });
    await page.locator("pp-run").getByRole("button", { name: "Run", exact: true }).click();
    await expect(page.locator("pp-run")).toContainText(outcome);
  });
}

test("what is taken on trust is not said to be tested", async ({ page }) => {
  await openPlayground(page, { source: "for (i = 0; i < n; i++)\n  B[i] = weigh(A[i]);" });
  await page.getByRole("tab", { name: "Assumptions" }).click();
  const view = page.locator("pp-assumptions");
  await expect(view.getByRole("listitem").filter({ hasText: "weigh" })).toContainText("not tested");
  await expect(view).not.toContainText("tests these at run time");
});
