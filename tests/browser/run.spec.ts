import { expect, expectAccessible, leaning, openPlayground, stateOf, test, transpose } from "./support.ts";

const view = { tab: "run", "run.size.n": 32, "run.cache": "1536,64,0" };
const press = (page, name) => page.locator("pp-run").getByRole("button", { name, exact: true }).click();

test("a run puts both orders on a roofline", async ({ page }) => {
  const source = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) B[i][j] = 2 * A[j][i];";
  await openPlayground(page, { source, steps: "tile i j size=T,T", parameters: { T: 8 }, view });
  await press(page, "Run");
  // 32² products, over 1,152 and then 256 lines of 64 bytes.
  await expect(page.getByRole("region", { name: "Roofline" })).toContainText(
    /Before: 0\.0139 operations a byte.*After: 0\.0625 operations a byte, so memory allows 0\.5 GFLOP/s,
  );
  await expectAccessible(page);
});

test("a region of C++ runs, and has a JSON Program", async ({ page }) => {
  const source = `#include <vector>
void flip(std::vector<std::vector<double>> &B, const std::vector<std::vector<double>> &A, int n) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) B[i][j] = A[j][i];
}`;
  await openPlayground(page, { source, steps: "tile i j size=8,8", view });
  await press(page, "Run");
  await expect(page.locator("pp-run")).toContainText(/Same result.*1,152.*256/s);
  await page.getByRole("tab", { name: "JSON" }).click();
  await expect(page.getByRole("tabpanel")).toContainText('"do": "B[i][j] = A[j][i]"');
});

test("a run shows that tiling keeps the result and saves misses", async ({ page }) => {
  await openPlayground(page, { source: transpose, steps: "tile i j size=8,8", view });
  await page.getByLabel("Reuse distances").check();
  await press(page, "Run");
  await expect(page.getByText("Same result", { exact: true })).toBeVisible();
  await expect(page.getByRole("region", { name: "L1 misses" })).toContainText(/4\.50× less.*1,152.*256/s);
  await expect(page.getByRole("region", { name: "Time" })).toContainText("ms");
  await expect(page.getByRole("row", { name: "first use" })).toContainText("256");
  await expectAccessible(page);

  await page.locator("pp-run").getByLabel("n", { exact: true }).fill("20000");
  await page.keyboard.press("Tab");
  await expect(page.getByText("Out of date")).toBeVisible();
  await press(page, "Run");
  await expect(page.locator("pp-run").getByRole("alert")).toContainText("limit of 1024 MiB");
});

test("an illegal script can be run, to see what it changes", async ({ page }) => {
  await openPlayground(page, { source: leaning, steps: "interchange i j", view });
  await press(page, "Run");
  await expect(page.locator("pp-run")).toContainText(/Different result.*A\[2\]\[0\]/s);
});

test("a long run shows its progress, and can be stopped", async ({ page }) => {
  await openPlayground(page, { source: `for (t = 0; t < 2000000000; t++) ${transpose}`, view });
  await press(page, "Run");
  await expect(page.getByText(/Simulating the original order: [\d,]+ accesses/)).toBeVisible();
  await press(page, "Stop");
  await expect(page.locator("pp-run").getByRole("status")).toHaveText("Stopped.");
});

test("tuning draws what it tried, and its best script is one click away", async ({ page }) => {
  await openPlayground(page, { source: transpose, view: { ...view, "run.budget": 120 } });
  await press(page, "Tune");
  await press(page, "Use these steps");
  await expect(page.locator("pp-run")).toContainText("256 misses, against 1,152 misses");
  expect((await stateOf(page)).steps).toMatch(/tile|auto/);
  await expectAccessible(page);
  await page.getByRole("table", { name: "j i, tiled" }).getByRole("button").first().click();
  expect((await stateOf(page)).steps).toBe("interchange i j\ntile j i size=4,4");
});
