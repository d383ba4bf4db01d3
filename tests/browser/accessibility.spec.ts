/** The keyboard, reduced motion, a phone's width, and axe-core on each screen in both themes. */

import type { Locator, Page } from "@playwright/test";
import {
  chooseFromFileMenu,
  codeOf,
  expect,
  expectAccessible,
  expectSteps,
  leaning,
  openPlayground,
  programBox,
  stepsBox,
  test,
  transpose,
  typeOver,
} from "./support.ts";

const screens = [
  ["light", { width: 1440, height: 900 }],
  ["dark", { width: 375, height: 740 }],
] as const;

for (const [colorScheme, viewport] of screens) {
  test(`each screen is accessible and fits, ${colorScheme} at ${viewport.width} pixels`, async ({ page }) => {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const check = async (shown: Locator) => {
      await expect(shown).toBeVisible();
      await expectAccessible(page);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
      await page.keyboard.press("Escape");
    };
    await openPlayground(page);
    await check(codeOf(page));
    for (const [button, shown] of [
      ["Examples", "pp-gallery a"],
      ["Lessons", "pp-lesson-list a"],
      ["Share", "pp-share textarea"],
      ["Options", "pp-options"],
      ["Add a step", "#add"],
    ]) {
      await page.getByRole("button", { name: button, exact: true }).click();
      await check(page.locator(shown).first());
    }
    await page.goto("./#lesson=skewing");
    await page.getByRole("button", { name: "Check" }).click();
    await expect(page.getByText("Not yet.")).toBeVisible();
    await check(page.locator("button.repair").first());
    await typeOver(programBox(page), "for (;");
    await check(page.getByRole("button", { name: "Line 1" }));
    await chooseFromFileMenu(page, "Your work");
    await check(page.locator("pp-draft-list li"));
  });
}

async function tabTo(page: Page, target: Locator): Promise<void> {
  const focused = () => target.evaluate((element) => element.matches(":focus"));
  for (let presses = 0; presses < 80 && !(await focused()); presses++) await page.keyboard.press("Tab");
  await expect(target).toBeFocused();
}

test("the keyboard alone writes a step, repairs it, reads the code and shares it", async ({ page }) => {
  await openPlayground(page, { source: leaning });
  await tabTo(page, stepsBox(page));
  await page.keyboard.type("interchange i j");
  await expectSteps(page, "interchange i j");
  await expect(page.locator("pp-verdict")).toContainText("Illegal.");
  await tabTo(page, page.locator("button.repair").first());
  await page.keyboard.press("Enter");
  await expect(page.locator("pp-verdict")).toContainText("Legal.");
  await tabTo(page, codeOf(page));
  await page.keyboard.press("ArrowDown");
  await expect(programBox(page).locator(".lit").first()).toContainText("for");
  await tabTo(page, page.getByRole("button", { name: "Share" }));
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog", { name: "Share" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("button", { name: "Share" })).toBeFocused();
  await page.keyboard.press("ControlOrMeta+z");
  await expectSteps(page, "interchange i j");
});

test("arrow keys move between tabs and resize the panels", async ({ page }) => {
  await openPlayground(page, { source: transpose });
  await page.getByRole("tab", { name: "Code" }).press("ArrowLeft");
  await expect(page.getByRole("tab", { name: "JSON", selected: true })).toBeFocused();
  const width = async () => (await programBox(page).boundingBox())?.width ?? 0;
  const before = await width();
  await page.getByRole("separator", { name: "Width of the program" }).press("ArrowRight");
  await expect.poll(width).toBeGreaterThan(before);
});

test("the chosen theme is remembered, and reduced motion stops transitions", async ({ page }) => {
  await openPlayground(page, { source: transpose });
  const button = page.getByRole("button", { name: "Switch the theme" });
  await button.click();
  await page.reload();
  await expect(button).toHaveCSS("color-scheme", "dark");
  await expect(button).not.toHaveCSS("transition-duration", "0s");
  await page.emulateMedia({ reducedMotion: "reduce" });
  await expect(button).toHaveCSS("transition-duration", "0s");
});

test("a name and a program with HTML in them stay text", async ({ page }) => {
  const markup = "<img src=x> $\\TeX{}_%";
  await openPlayground(page, {
    name: markup,
    source: `for (int i = 0; i < n; i++) A[i] = f("<img src=x>");`,
  });
  await expect(codeOf(page)).toContainText("<img src=x>");
  await typeOver(stepsBox(page), "tile <img/src=x>");
  await expect(page.locator("pp-verdict .bad")).toBeVisible();
  await chooseFromFileMenu(page, "Your work");
  await expect(page.getByRole("dialog")).toContainText(markup);
  await expect(page.locator("img")).toHaveCount(0);
});
