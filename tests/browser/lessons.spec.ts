/** A student's way through the lessons, and a teacher's own. */

import { readFileSync } from "node:fs";
import { expect, expectSteps, fragmentFor, openPlayground, stepsBox, test, typeOver } from "./support.ts";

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
  await typeOver(stepsBox(page), "interchange i j");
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
  await typeOver(stepsBox(page), JSON.parse(json).exercise.solution);
  await lesson.getByRole("button", { name: "Check" }).click();
  await expect(lesson.getByRole("status")).toContainText("Right.");
});

const lessonFile = (name: string) =>
  JSON.parse(readFileSync(new URL(`../../examples/lessons/${name}.json`, import.meta.url), "utf8"));
const card = (within) => within.getByRole("region", { name: "Lesson" });

async function openLesson(page, lesson: unknown) {
  await openPlayground(page);
  await page.getByLabel("Files to open").setInputFiles({
    name: "mine.json",
    mimeType: "text/plain",
    buffer: Buffer.from(JSON.stringify(lesson)),
  });
}

test("a set that cannot be read has its mistake marked", async ({ page }) => {
  await page.goto("./#lesson=conditions");
  await card(page).getByRole("textbox").fill("[n] -> { S[i, j] : i mod 2 == 0 }");
  await page.keyboard.press("Enter");
  await expect(card(page).getByRole("status")).toContainText("write = in place of ==");
  await expect(card(page).locator("mark")).toHaveText("==");
});

test("a teacher's lesson says on opening what is wrong with it", async ({ page }) => {
  const { exercise, ...lesson } = lessonFile("06-parallel-loops");
  const { goals, ...rest } = exercise;
  await openLesson(page, { ...lesson, exercise: { ...rest, gaols: goals } });
  await expect(page.getByRole("alert").first()).toContainText("lesson.exercise.gaols");
  await expect(card(page).getByRole("alert")).toContainText("It has no goals");
  await expect(card(page).getByRole("button", { name: "Check" })).toBeDisabled();
  await openLesson(page, { ...lesson, exercise: { ...exercise, solution: "reverse j" } });
  await expect(card(page).getByRole("alert")).toContainText("Its own solution does not pass");
});

test("a teacher's lesson ticks none of the site's, and is shared and embedded as it starts", async ({
  page,
  site,
}) => {
  await openLesson(page, { ...lessonFile("06-parallel-loops"), title: "Tiling" });
  await expect(card(page)).toBeVisible();
  await typeOver(stepsBox(page), "interchange i j");
  await card(page).getByRole("button", { name: "Check" }).click();
  await expect(card(page).getByRole("status")).toContainText("Right.");
  expect(await page.evaluate(() => localStorage.getItem("polyplay.solved.Tiling"))).toBeNull();

  await page.getByRole("button", { name: "Share" }).click();
  const [link, ...codes] = await Promise.all(
    ["Link", "Widget", "Iframe"].map((name) => page.getByRole("textbox", { name }).inputValue()),
  );
  await page.getByLabel("Include my answer").check();
  await expect(page.getByRole("textbox", { name: "Widget" })).toHaveValue(/steps="interchange i j"/);
  for (const [index, code] of [link, ...codes].entries()) {
    site.replies.set(`${index}.html`, { body: code });
    await page.goto("about:blank");
    await page.goto(index === 0 ? link : `./${index}.html`);
    const within = index === 2 ? page.frameLocator("iframe") : page;
    await card(within).getByRole("button", { name: "Check" }).click();
    await expect(card(within).getByRole("status")).toContainText("Not yet.");
    await typeOver(stepsBox(within), "interchange i j");
    await card(within).getByRole("button", { name: "Check" }).click();
    await expect(card(within).getByRole("status")).toContainText("Right.");
  }
});

test("an answer to a lesson as it was released is taken up again, and graded by today's goals", async ({
  page,
}) => {
  const lesson = lessonFile("07-tiling");
  lesson.exercise.goals = [{ goal: "order" }];
  await page.goto(`./${fragmentFor({ source: `${lesson.program.join("\n")}\n`, lesson })}`);
  await typeOver(stepsBox(page), "interchange i j; tile j i size=4");
  await expectSteps(page, "interchange i j; tile j i size=4");
  await page.getByRole("button", { name: "Lessons" }).click();
  await page.getByRole("link", { name: /^7 Tiling/ }).click();
  await card(page).getByRole("button", { name: "Check" }).click();
  await expect(card(page).getByRole("status")).toContainText("Right.");
  await expectSteps(page, "interchange i j; tile j i size=4");
  expect(await page.evaluate(() => localStorage.getItem("polyplay.solved.Tiling"))).toBe("1");
});
