/** A student's way through the lessons, and a teacher's own. */

import { readFileSync } from "node:fs";
import { expect, expectSteps, openPlayground, stepsBox, test } from "./support.ts";

test("a wrong set gets a counterexample, and a right one leads to the next lesson", async ({ page }) => {
  await openPlayground(page);
  await page.getByRole("button", { name: "Start the lessons" }).click();
  await page.getByRole("link", { name: "Iteration domains" }).click();
  const lesson = page.getByRole("region", { name: "Lesson" });
  await lesson.getByRole("button", { name: "Check" }).click();
  await expect(lesson.getByRole("status")).toContainText(/Not yet.*n = 2.*should not be/);
  await lesson.getByRole("textbox").fill("[n] -> { S[i, j] : n > i >= j >= 0 }");
  await page.keyboard.press("Enter");
  await lesson.getByRole("link", { name: "Next" }).click();
  await expect(lesson.getByRole("heading")).toHaveText("Conditions and strides");
  await page.getByRole("button", { name: "Lessons" }).click();
  await expect(page.getByRole("img", { name: "Solved" })).toHaveCount(1);
});

test("a script is graded, and the lesson outlasts a reload", async ({ page }) => {
  await page.goto("./#lesson=parallel-loops");
  const lesson = page.getByRole("region", { name: "Lesson" });
  await lesson.getByRole("button", { name: "Check" }).click();
  await expect(lesson.getByRole("status")).toContainText("S(2,0) must wait for S(1,0)");
  await stepsBox(page).fill("interchange i j");
  await expectSteps(page, "interchange i j");
  // As if the reload came before the browser had taken in the draft's address.
  await page.evaluate(() => history.replaceState(null, "", "#lesson=parallel-loops"));
  await page.reload();
  await lesson.getByRole("button", { name: "Check" }).click();
  await expect(lesson.getByRole("status")).toContainText("Right.");
});

test("the lesson in the docs opens from a file and travels in a link", async ({ page }) => {
  const docs = readFileSync(new URL("../../docs/lessons.md", import.meta.url), "utf8");
  const json = /```json\n(.*?)```/s.exec(docs)?.[1] ?? "";
  const open = (text: string) =>
    page
      .getByLabel("Files to open")
      .setInputFiles({ name: "mine.json", mimeType: "text/plain", buffer: Buffer.from(text) });
  await openPlayground(page);
  await open(json.replace('"prompt"', '"question"'));
  await expect(page.getByRole("alert").first()).toContainText("lesson.exercise.prompt is missing");
  await open(json);
  const lesson = page.getByRole("region", { name: "Lesson" });
  await expect(lesson).toBeVisible();
  await page.getByRole("button", { name: "Share" }).click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await page.evaluate(() => localStorage.clear());
  await page.goto("about:blank");
  await page.goto(link);
  await lesson.getByRole("button", { name: "Check" }).click();
  await expect(lesson.getByRole("status")).toContainText("Not yet.");
  await stepsBox(page).fill(JSON.parse(json).exercise.solution);
  await lesson.getByRole("button", { name: "Check" }).click();
  await expect(lesson.getByRole("status")).toContainText("Right.");
});
