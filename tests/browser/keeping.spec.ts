/** Autosave, links, files, and working offline. */

import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import {
  chooseFromFileMenu,
  codeOf,
  expect,
  expectSteps,
  exported,
  fragmentFor,
  keptPaths,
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

const fixture = (name: string) =>
  readFileSync(new URL(`../web/fixtures/${name}`, import.meta.url), "utf8").trim();

async function startWork(page: Page) {
  await openPlayground(page, { name: "Mine", source: transpose });
  await typeOver(stepsBox(page), "reverse i");
  await expectSteps(page, "reverse i");
}

test("work is there after a reload, and on the next visit", async ({ page }) => {
  await startWork(page);
  await page.reload();
  await expect(stepsBox(page)).toHaveText("reverse i");
  await openPlayground(page);
  await expect(stepsBox(page)).toHaveText("reverse i");
});

test("opening an example or a link keeps the work before it", async ({ page }) => {
  await startWork(page);
  await page.goto("./#example=triangle");
  await expect(stepsBox(page)).toContainText("tile");
  await page.goBack();
  await expect(stepsBox(page)).toHaveText("reverse i");
  await page.goto(`./${fragmentFor({ name: "Theirs", source: leaning })}`);
  await expect(programBox(page)).toContainText("A[i - 1]");
  await typeOver(stepsBox(page), "skew j by=i");
  await chooseFromFileMenu(page, "Your work");
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveText([/Theirs/, /Mine/]);
  await page.getByRole("button", { name: "Delete Theirs" }).dblclick();
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveText([/Mine/]);
  await page.getByRole("button", { name: /^Mine/ }).click();
  await expect(stepsBox(page)).toHaveText("reverse i");
});

test("a copied link gives another browser the whole state", async ({ page, context, browser }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto(`./${fixture("link-v1.txt")}`);
  await page.getByRole("spinbutton", { name: "Value of n" }).fill("9");
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByRole("button", { name: "Copy link" }).click();
  await expect(page.getByRole("button", { name: "Copied" })).toBeVisible();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  const other = await browser.newPage();
  await other.goto(link);
  await settled(other);
  expect(await stateOf(other)).toEqual({
    ...JSON.parse(fixture("draft-v1.json")).state,
    parameters: { n: 9 },
    anchor: expect.objectContaining({ functions: [""], index: 0 }),
  });
  await expect(codeOf(other)).toContainText("f(i, j)");
  await other.close();
});

test("a draft of version 1 is restored", async ({ page }) => {
  await page.addInitScript(
    (text) => localStorage.setItem("polyplay.draft.old", text),
    fixture("draft-v1.json"),
  );
  await page.goto("./");
  await expect(codeOf(page)).toContainText("f(i, j)");
});

test("a damaged link says so, and shows the user's own work", async ({ page }) => {
  await startWork(page);
  await page.goto("about:blank");
  await page.goto(`./${fixture("link-v1.txt").slice(0, -20)}`);
  await expect(page.getByRole("alert").first()).toContainText("This link is damaged");
  await expect(stepsBox(page)).toHaveText("reverse i");
});

const brokenStorage = {
  full: () => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  },
  blocked: () => {
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("blocked", "SecurityError");
      },
    });
  },
};

for (const [how, breakIt] of Object.entries(brokenStorage)) {
  test(`when storage is ${how} the page says so, and work lasts while the tab is open`, async ({ page }) => {
    await page.addInitScript(breakIt);
    await startWork(page);
    await expect(page.getByRole("alert").first()).toContainText("not saved");
    await page.goto("./#example=triangle");
    await expect(stepsBox(page)).toContainText("tile");
    await page.goBack();
    await expect(stepsBox(page)).toHaveText("reverse i");
  });
}

test("a file opens with its header, and one that is not text is refused", async ({ page }) => {
  await startWork(page);
  const file = (name: string, text: string) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  await page.getByLabel("Files to open").setInputFiles(file("a.out", "\x7fELF\0"));
  await expect(page.getByRole("alert").first()).toContainText("not a text file");
  await page
    .getByLabel("Files to open")
    .setInputFiles([
      file(
        "k.c",
        '#include "k.h"\r\nvoid f(double A[99]) {\r\n  for (int i = 0; i < SIZE; i++) A[i] = 1;\r\n}\r\n',
      ),
      file("k.h", "#define SIZE 23\n"),
    ]);
  await expect
    .poll(() => page.locator("pp-plot").evaluate((view) => view.picture?.plot?.statement.length))
    .toBe(23);
  await page.goBack();
  await expect(stepsBox(page)).toHaveText("reverse i");
});

test("a file in UTF-16 opens as the same text, and one in Latin-1 is refused with the cause", async ({
  page,
}) => {
  const text = `// Größe\n${transpose}`;
  const open = (name: string, buffer: Buffer) =>
    page.getByLabel("Files to open").setInputFiles({ name, mimeType: "text/plain", buffer });
  await openPlayground(page);
  await open("wide.c", Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"));
  await expect.poll(() => stateOf(page)).toMatchObject({ name: "wide.c", source: text });
  await open("old.c", Buffer.from(text, "latin1"));
  await expect(page.getByRole("alert").first()).toContainText("not valid UTF-8");
  expect(await stateOf(page)).toMatchObject({ name: "wide.c", source: text });
});

test("a file dropped on the editor opens, and is not typed into it", async ({ page }) => {
  await startWork(page);
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "dropped.c"));
    return transfer;
  }, leaning);
  await programBox(page).dispatchEvent("drop", { dataTransfer });
  await expect.poll(() => stateOf(page)).toMatchObject({ name: "dropped.c", source: leaning });
  await page.goBack();
  await expect.poll(() => stateOf(page)).toMatchObject({ name: "Mine", source: transpose });
});

test("each export downloads a file of its kind, and illegal steps export no code", async ({ page }) => {
  await openPlayground(page, { name: "My nest", source: leaning, steps: "skew j by=i" });
  for (const [item, name, start] of [
    ["Transformed code", "my-nest.out.c", /for \(long long j = i/],
    ["JSON", "my-nest.json", /^\{\s*"version": 1/],
    ["SVG", "my-nest.svg", /<svg/],
    ["PNG", "my-nest.png", /^.PNG/],
    ["TikZ", "my-nest.tex", /\\begin\{tikzpicture\}/],
    ["Save the program", "my-nest.c", /^for \(int i = 1/],
  ] as const) {
    const file = await exported(page, item);
    expect(file.name).toBe(name);
    expect(file.bytes.toString("latin1")).toMatch(start);
  }
  await typeOver(stepsBox(page), "interchange i j");
  await chooseFromFileMenu(page, "Transformed code");
  await expect(page.getByRole("alert").first()).toContainText("nothing to export");
});

test.describe("offline", () => {
  test.use({ serviceWorkers: "allow" });

  test("one visit is enough, and a part is kept only once it is used", async ({ page, site }) => {
    await startWork(page);
    await expect(codeOf(page)).toContainText("for (");
    const used = () =>
      [...new Set(site.sent.map(({ path }) => path))].filter((path) => /\.(js|wasm|html|css)$/.test(path));
    const missing = async () => {
      const kept = (await keptPaths(page)).map((path) => path.replace(/^wasm\/\w+/, "wasm"));
      const paths = [...kept, "service-worker.js"];
      return used().filter((path) => !paths.includes(path));
    };
    await expect.poll(missing).toEqual([]);
    expect(used().filter((path) => /llvm|json-view|gallery|three/.test(path))).toEqual([]);
    await page.getByRole("tab", { name: "JSON" }).click();
    await expect(page.getByRole("tabpanel")).toContainText('"version"');
    await expect.poll(missing).toEqual([]);

    site.close();
    await page.reload();
    await expect(page.getByRole("tabpanel")).toContainText('"version"');
    await page.getByRole("tab", { name: "Code" }).click();
    await typeOver(stepsBox(page), "interchange i j");
    await expect(codeOf(page)).toHaveText(/^for \(int j/);
  });
});
