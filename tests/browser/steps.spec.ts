/** The steps box. */

import {
  codeOf,
  expect,
  expectSteps,
  leaning,
  openPlayground,
  stateOf,
  stepsBox,
  test,
  transpose,
  typeOver,
} from "./support.ts";

test("it completes verbs, loop names and keys", async ({ page }) => {
  await openPlayground(page, {
    source: transpose.replaceAll(/\bi\b/g, "row").replaceAll(/\bj\b/g, "column"),
  });
  await stepsBox(page).click();
  for (const [typed, word] of [
    ["ti", "tile"],
    [" r", "row"],
    [" c", "column"],
    [" s", "size="],
  ]) {
    await page.keyboard.type(typed);
    await page.getByRole("listbox").getByRole("option", { name: word }).click();
  }
  await page.keyboard.type("4\n");
  await expectSteps(page, "tile row column size=4\n");
  await expect(page.locator("pp-verdict")).toContainText("Legal.");
});

test("an illegal step is underlined, has a witness, and is repaired in one click", async ({ page }) => {
  await openPlayground(page, { source: leaning, steps: "interchange i j" });
  const verdict = page.locator("pp-verdict");
  await expect(verdict).toContainText(/Illegal\..*S\(2,0\).*A\[1\]\[1\].*S\(1,1\)/s);
  await expect(stepsBox(page).locator(".cm-lintRange-error").first()).toContainText("interchange");
  await expect(page.getByRole("tabpanel")).toContainText("There is no code");
  await verdict.getByRole("button", { name: "Repair" }).first().click();
  await expect(verdict).toContainText("Legal.");
  expect((await stateOf(page)).steps).toContain("interchange");
  await expect(codeOf(page)).toContainText("for (");
});

test("a step that names no loop says so, and the last picture stays", async ({ page }) => {
  await openPlayground(page, { source: transpose, steps: "tile i j size=4" });
  await typeOver(stepsBox(page), "tile i q size=4");
  await expect(stepsBox(page).locator(".cm-lintRange-error")).toHaveText("q");
  await expect(page.locator("pp-verdict .bad")).toContainText("q");
  await expect(page.locator(".dimmed pp-plot")).toBeVisible();
});

test("steps are switched off, reordered, undone and redone, by pointer and by keyboard", async ({ page }) => {
  const script = "skew j by=i; interchange i j";
  await openPlayground(page, { source: leaning, steps: script });
  await page.getByRole("button", { name: "Switch the step off or on" }).click();
  await expectSteps(page, "# skew j by=i\ninterchange i j");
  await expect(page.locator("pp-verdict")).toContainText("Illegal.");
  await page.getByTitle("Switch on").click();
  await expect(page.locator("pp-verdict")).toContainText("Legal.");
  await stepsBox(page).press("Alt+ArrowDown");
  await expectSteps(page, "interchange i j\nskew j by=i");
  await page.keyboard.press("ControlOrMeta+/");
  await expectSteps(page, "interchange i j\n# skew j by=i");
  for (let k = 0; k < 4; k++) await page.keyboard.press("ControlOrMeta+z");
  await expectSteps(page, script);
  await expect(stepsBox(page)).toHaveText(script);
  await page.getByRole("button", { name: "Redo" }).click();
  await expectSteps(page, "# skew j by=i\ninterchange i j");
});

test("the menu adds a step in the program's own names", async ({ page }) => {
  await openPlayground(page, { source: transpose.replaceAll(/\bj\b/g, "x") });
  await page.getByRole("button", { name: "Add a step" }).click();
  await page.getByRole("button", { name: "interchange i x" }).click();
  await expect(codeOf(page)).toHaveText(/^for \(int x/);
});

test("auto turns into a script that gives the same order", async ({ page }) => {
  await openPlayground(page, { source: leaning, steps: "auto tile=4", parameters: { n: 9 } });
  const picture = () =>
    page.locator("pp-plot").evaluate(({ picture }) => [picture.input.steps, picture.plot.after.time]);
  const [, order] = await picture();
  await page.getByRole("button", { name: "Turn auto into steps" }).click();
  await expect.poll(picture).toEqual([expect.not.stringContaining("auto"), order]);
  await expect(page.locator("pp-verdict")).toContainText("Legal.");
});
