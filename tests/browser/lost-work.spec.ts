/** The ways in which the page could lose what a user typed, or apply it to the wrong code. */

import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import {
  chooseFromFileMenu,
  codeOf,
  expect,
  expectAccessible,
  expectSteps,
  exported,
  fragmentFor,
  leaning,
  openPlayground,
  programBox,
  settled,
  stateOf,
  stepsBox,
  test,
  transpose,
  typeOver,
} from "./support.ts";

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const verdictOf = (page: Page) => page.locator("pp-verdict").getByRole("status");
const openFile = (page: Page, name: string, text: string | Buffer) =>
  page.getByLabel("Files to open").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
const storedDrafts = (page: Page) =>
  page.evaluate(() =>
    Object.entries(localStorage).flatMap(([key, text]) =>
      key.startsWith("polyplay.draft.") ? JSON.parse(text).state : [],
    ),
  );

async function reload(page: Page) {
  await page.reload();
  await settled(page);
}

async function write(page: Page, source: string) {
  await openPlayground(page, { source: "" });
  await typeOver(programBox(page), source);
  await expect.poll(() => storedDrafts(page)).toMatchObject([{ source }]);
}

async function anotherTab(page: Page) {
  const tab = await page.context().newPage();
  await openPlayground(tab);
  return tab;
}

test.describe("tabs", () => {
  for (const [what, other] of Object.entries({ "pastes over": leaning, edits: `// B\n${transpose}` })) {
    test(`a second tab that ${what} the first one's program gets its own copy`, async ({ page }) => {
      await write(page, transpose);
      const tab = await anotherTab(page);
      await typeOver(programBox(tab), other);
      await reload(tab);
      await reload(page);
      expect([(await stateOf(page)).source, (await stateOf(tab)).source]).toEqual([transpose, other]);
      await typeOver(stepsBox(page), "reverse i");
      await reload(page);
      expect(await storedDrafts(page)).toHaveLength(2);
    });
  }

  test("views and sliders in a stale tab do not make its text the newest", async ({ page }) => {
    await write(page, transpose);
    const stale = await anotherTab(page);
    await typeOver(stepsBox(page), "reverse i");
    await expect.poll(() => storedDrafts(page)).toMatchObject([{ steps: "reverse i" }]);
    await stale.getByRole("tab", { name: "JSON" }).click();
    await stale.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
    expect(await storedDrafts(stale)).toHaveLength(1);
    await stale.getByRole("spinbutton", { name: "Value of n" }).fill("3");
    await openPlayground(stale);
    await expectSteps(stale, "reverse i");
  });

  test("a look at a view while the engine loads makes no draft", async ({ page }) => {
    const asked = new Promise<() => Promise<void>>((resolve) => {
      void page.route("**/starter.wasm", (route) => resolve(() => route.continue()));
    });
    await page.goto(`./${fragmentFor({ source: transpose, steps: "reverse i" })}`);
    await page.getByRole("tab", { name: "JSON" }).click();
    await (await asked)();
    await settled(page);
    await chooseFromFileMenu(page, "Your work");
    await expect(page.getByRole("dialog")).toContainText("Nothing yet.");
  });

  test("a later visit edits the draft itself, and a paste over it keeps the old program", async ({
    page,
  }) => {
    await write(page, transpose);
    await openPlayground(page);
    await typeOver(stepsBox(page), "reverse i");
    await typeOver(programBox(page), leaning);
    await press(page, "Undo");
    await press(page, "Redo");
    await reload(page);
    expect((await stateOf(page)).source).toBe(leaning);
    await chooseFromFileMenu(page, "Your work");
    await expect(page.getByRole("dialog").getByRole("listitem")).toHaveText([
      /A\[i - 1\]/,
      /B\[i\]\[j\].*reverse i/s,
    ]);
  });
});

test.describe("several functions", () => {
  const fn = (name: string, array: string) => `void ${name}(int n, double ${array}[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      ${array}[i][j] = 1;
}
`;
  const source = fn("f", "A") + fn("g", "B");
  const broken = source.replace("= 1;", "= 1");
  const lost = "These steps were written for loops in f";

  test("a mistake in the steps' function is an error, also after a reload and in a link", async ({
    page,
  }) => {
    await openPlayground(page, { source, steps: "interchange i j" });
    await typeOver(programBox(page), broken);
    await expect(verdictOf(page)).toContainText(lost);
    await expect(page.getByRole("status", { name: "Problems in the program" })).toContainText(/error.*;/s);
    await expectAccessible(page);
    await chooseFromFileMenu(page, "Transformed code");
    await expect(page.getByRole("alert").first()).toContainText("nothing to export");
    await reload(page);
    await expect(verdictOf(page)).toContainText(lost);
    await press(page, "Share");
    const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
    await page.evaluate(() => localStorage.clear());
    await page.goto("about:blank");
    await page.goto(link);
    await expect(verdictOf(page)).toContainText(lost);
    await typeOver(programBox(page), source);
    await expect(codeOf(page)).toHaveText(/^for \(int j.*A\[i\]\[j\]/s);
  });

  test("steps follow their function, and go to another only on request", async ({ page }) => {
    await openPlayground(page, { source, steps: "interchange i j" });
    await typeOver(programBox(page), fn("h", "C") + source);
    const { bytes } = await exported(page, "Transformed code");
    expect(String(bytes)).toMatch(/void h[^{]*\{\s*for \(int i.*void f[^{]*\{[^{}(]*for \(int j/s);
    await typeOver(programBox(page), fn("h", "C") + broken);
    await page.getByRole("group", { name: "Move the steps" }).getByRole("button", { name: /^g/ }).click();
    await expect(codeOf(page)).toHaveText(/^for \(int j.*B\[i\]\[j\]/s);
  });

  test("each region has its own steps", async ({ page }) => {
    await openPlayground(page, { source, steps: "interchange i j" });
    const region = page.getByRole("combobox", { name: "Region" });
    await region.selectOption("2");
    await expect(codeOf(page)).toHaveText(/^for \(int i.*B\[i\]\[j\]/s);
    await typeOver(stepsBox(page), "reverse j");
    await reload(page);
    await region.selectOption("1");
    await expectSteps(page, "interchange i j");
    await expectAccessible(page);
    await page.getByRole("group", { name: "Steps of g" }).getByRole("button", { name: "Move here" }).click();
    await expectSteps(page, "interchange i j\nreverse j");
  });

  test("Edit as JSON says what it leaves out, and keeps the file", async ({ page }) => {
    await openPlayground(page, { source, steps: "reverse j", options: { region: 2 }, view: { tab: "json" } });
    await typeOver(stepsBox(page), "interchange i j");
    await press(page, "Edit as JSON");
    await expect(page.getByRole("alert").first()).toContainText("holds g alone");
    await page.getByRole("tab", { name: "Code" }).click();
    await expect(codeOf(page)).toHaveText(/^for \(int j.*B\[i\]\[j\]/s);
    await page.goBack();
    await expect.poll(() => stateOf(page)).toMatchObject({ source, steps: "interchange i j" });
  });

  test("a widget asks before JSON replaces its program", async ({ page, site }) => {
    const widget = `<poly-play panels="source json">${source}</poly-play>`;
    site.replies.set("w.html", { body: `<script type="module" src="poly-play.js"></script>${widget}` });
    await page.goto("./w.html");
    await press(page, "Edit as JSON");
    await expect(page.getByRole("alert")).toContainText("holds f alone");
    await expect(programBox(page)).toContainText("void g");
    await press(page, "Replace the program");
    await expect(programBox(page)).toContainText('"version"');
    await press(page, "Undo");
    await expect(programBox(page)).toContainText("void g");
  });
});

test.describe("typed text", () => {
  const view = { tab: "run", "run.cache": "toy", "run.size.n": 32, "run.budget": 120 };

  test("a search's script keeps comments, and is offered to no other program", async ({ page }) => {
    const notes = "# try this later\n# reverse i";
    await openPlayground(page, { source: transpose, steps: `${notes}\nreverse j`, view });
    await press(page, "Tune");
    await press(page, "Use these steps");
    expect((await stateOf(page)).steps).toMatch(/^# try this later\n# reverse i\n[^#]*(tile|auto)/);
    await press(page, "Undo");
    await typeOver(programBox(page), leaning);
    await expect(page.getByRole("button", { name: "Use these steps" })).toBeDisabled();
    await expect(page.locator("pp-run").getByRole("table").getByRole("button").first()).toBeDisabled();

    await press(page, "Tune");
    await openFile(page, "next.c", transpose);
    await page.getByRole("tab", { name: "Run" }).click();
    await expect(page.locator("pp-run")).toContainText("Run compiles both orders");
    await expect(page.getByRole("button", { name: "Tune" })).toBeEnabled();
  });

  test("a lesson's answer outlasts leaving the lesson", async ({ page }) => {
    const answer = page.getByRole("textbox", { name: "Your answer" });
    const chooseLesson = async () => {
      await press(page, "Lessons");
      await page.getByRole("link", { name: "Iteration domains" }).click();
    };
    await openPlayground(page);
    await chooseLesson();
    await answer.fill("{ S[i] : half an answer");
    await press(page, "Leave the lesson");
    await expect(answer).toBeHidden();
    await reload(page);
    await press(page, "Back to the lesson");
    await expect(answer).toHaveValue("{ S[i] : half an answer");
    await press(page, "Leave the lesson");
    await chooseLesson();
    await expect(answer).toHaveValue("{ S[i] : half an answer");
  });

  test("a field that has the focus outlasts a reload, and is not tidied under the cursor", async ({
    page,
  }) => {
    await openPlayground(page, { source: transpose, view });
    // A mistake in an option adds a second button of this name.
    const options = page.getByRole("button", { name: "Options", exact: true }).first();
    for (const [name, typed, kept] of [
      ["Assume", "n >= 2 \n\nn < 90", "n >= 2\nn < 90"],
      ["Function", "main ", "main"],
    ]) {
      const field = page.getByRole("textbox", { name: new RegExp(`^${name}`) });
      await options.click();
      await field.pressSequentially(typed);
      await expect(field).toHaveValue(typed);
      await reload(page);
      await options.click();
      await expect(field).toHaveValue(kept);
      await field.fill("");
      await page.keyboard.press("Escape");
    }
    const size = page.locator("pp-run").getByLabel("n", { exact: true });
    await size.fill("77");
    await reload(page);
    await expect(size).toHaveValue("77");
  });

  test("a widget is locked until the program that would replace the typing has come", async ({
    page,
    site,
  }) => {
    const widget = '<poly-play panels="source" src="k.c"></poly-play>';
    site.replies.set("w.html", { body: `<script type="module" src="poly-play.js"></script>${widget}` });
    const asked = new Promise<() => Promise<void>>((resolve) => {
      void page.route("**/k.c", (route) => resolve(() => route.fulfill({ body: transpose })));
    });
    await page.goto("./w.html");
    await expect(programBox(page)).toHaveAttribute("aria-readonly", "true");
    await (await asked)();
    await expect(programBox(page)).toContainText("A[j][i]");
    await expect(programBox(page)).not.toHaveAttribute("aria-readonly");
  });
});

test.describe("documents", () => {
  const name = "document-v1.polyplay.json";
  const text = readFileSync(new URL(`../web/fixtures/${name}`, import.meta.url), "utf8");

  test("a document of version 1 opens whole, is saved whole, and Share names its header", async ({
    page,
  }) => {
    await openPlayground(page);
    await openFile(page, name, text);
    await expect(codeOf(page)).toContainText("B[k] = W");
    expect(await stateOf(page)).toEqual(JSON.parse(text).state);
    await typeOver(stepsBox(page), "tile k size=3");
    await settled(page);
    const state = await stateOf(page);
    const saved = await exported(page, "Save the document");
    expect(saved.name).toBe("zwei-größen.polyplay.json");
    await chooseFromFileMenu(page, "New program");
    await openFile(page, "renamed (1).json", saved.bytes);
    await expect.poll(() => stateOf(page)).toEqual(state);
    await press(page, "Share");
    await expect(page.getByRole("dialog")).toContainText(
      /whole text of the\s+header that you opened: size\.h/,
    );
  });

  test("a document that is damaged or newer is refused, and says why", async ({ page }) => {
    await openPlayground(page, { source: transpose });
    for (const [spoilt, reason] of [
      [text.replace('"version": 1', '"version": 2'), "newer version"],
      [text.replace('"n": 7', '"n": "7"'), "state.parameters.n should be a whole number"],
      [text.slice(0, 300), "cannot be opened"],
    ]) {
      await openFile(page, name, spoilt);
      await expect(page.getByRole("alert").first()).toContainText(reason);
    }
    expect((await stateOf(page)).source).toBe(transpose);
  });

  test("the browser is asked to persist storage once there is work", async ({ page }) => {
    await page.addInitScript(() => {
      if (!isSecureContext) return;
      navigator.storage.persist = async () => {
        document.documentElement.dataset.asked = `${document.documentElement.dataset.asked ?? ""}x`;
        return true;
      };
    });
    await openPlayground(page, { source: transpose });
    await expect(page.locator("html")).not.toHaveAttribute("data-asked");
    await typeOver(stepsBox(page), "reverse i");
    await expect(page.locator("html")).toHaveAttribute("data-asked", "x");
  });
});
