/** From a program to its picture and its code. */

import {
  codeOf,
  expect,
  leaning,
  openPlayground,
  programBox,
  settled,
  stepsBox,
  test,
  transpose,
  typeOver,
} from "./support.ts";

test("the first screen shows a program, its steps, the plot and the code, and asks no other host", async ({
  page,
  site,
}) => {
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.url()));
  await openPlayground(page);
  for (const part of [
    programBox(page),
    stepsBox(page),
    page.locator("pp-plot"),
    page.getByRole("slider").first(),
    codeOf(page),
  ]) {
    await expect(part).toBeInViewport();
  }
  await expect(codeOf(page)).toContainText("for (");
  await expect(page.locator("pp-verdict")).toContainText("Legal.");
  expect(asked.filter((url) => url.startsWith("http") && !url.startsWith(site.url))).toEqual([]);
  expect(site.sent.filter(({ path }) => /llvm\./.test(path))).toEqual([]);
});

test("a broken program is underlined and keeps its last picture, dimmed, until it is mended", async ({
  page,
}) => {
  await openPlayground(page, { source: transpose });
  await typeOver(programBox(page), transpose.replace("j < n", "j < n +"));
  await expect(page.getByRole("status", { name: "Problems in the program" })).toContainText("Line 2");
  await expect(page.locator("pp-source .cm-lintRange-error, pp-source .cm-lintPoint-error")).toBeAttached();
  await expect(page.locator(".dimmed pp-plot")).toBeVisible();
  await typeOver(programBox(page), transpose.replace("B[i][j]", "C[i][j]"));
  await expect(codeOf(page)).toContainText("C[i][j]");
  await expect(page.locator(".dimmed")).toHaveCount(0);
});

test("a slider changes the points, and the code stays", async ({ page }) => {
  await openPlayground(page, { source: transpose, parameters: { n: 4 } });
  const plotted = () => page.locator("pp-plot").evaluate((view) => view.picture.plot.statement.length);
  expect(await plotted()).toBe(16);
  await page.getByRole("slider", { name: "n", exact: true }).press("ArrowRight");
  await expect.poll(plotted).toBe(25);
  await page.getByRole("spinbutton", { name: "Value of n" }).fill("30");
  await expect.poll(plotted).toBe(900);
  await expect(page.getByRole("slider", { name: "n", exact: true })).toHaveValue("30");
  await expect(codeOf(page)).toContainText("i < n");
});

test("source lines and generated lines light each other up", async ({ page }) => {
  await openPlayground(page, { source: transpose, steps: "interchange i j" });
  await codeOf(page).getByText("A[j][i]").hover();
  await expect(programBox(page).locator(".lit")).toContainText(["B[i][j] = A[j][i]"]);
  await programBox(page)
    .locator(".cm-line")
    .nth(1)
    .hover({ position: { x: 60, y: 8 } });
  await expect(codeOf(page).locator(".lit")).toHaveText(/^for \(int j/);
  await page.mouse.move(0, 0);
  await expect(codeOf(page).locator(".lit")).toHaveCount(0);
});

test("the code can be the whole file, with OpenMP", async ({ page }) => {
  const source = `// kept\nvoid f(int n, double A[n][n], double B[n][n]) {\n${transpose}}\n`;
  await openPlayground(page, { source, steps: "parallel i" });
  await expect(codeOf(page)).toContainText("A[j][i]");
  await expect(codeOf(page)).not.toContainText("#pragma omp");
  await page.getByRole("checkbox", { name: "OpenMP" }).check();
  await expect(codeOf(page)).toContainText("#pragma omp parallel for");
  await page.getByRole("button", { name: "Whole file" }).click();
  await expect(codeOf(page)).toContainText(/\/\/ kept.*void f.*#pragma omp parallel for/s);
});

test("the JSON Program can take the place of the C", async ({ page }) => {
  await openPlayground(page, { source: leaning });
  await page.getByRole("tab", { name: "JSON" }).click();
  await page.getByRole("button", { name: "Edit as JSON" }).click();
  await expect(page.locator("pp-source .badge")).toHaveText("JSON Program");
  await page.getByRole("tab", { name: "Code" }).click();
  await settled(page);
  await expect(codeOf(page)).toContainText("A[i - 1][j + 1]");
  await page.goBack();
  await expect(programBox(page)).toContainText("S: A[i][j]");
});

test("isl notation says why it has no JSON Program, and a blank page is no error", async ({ page }) => {
  await openPlayground(page, { source: "[n] -> { S[i] : 0 <= i < n }", view: { tab: "json" } });
  await expect(page.locator("pp-json")).toContainText("no JSON Program");
  await openPlayground(page, { source: "" });
  await expect(page.locator("pp-status")).toContainText("paste a loop nest");
  await expect(page.getByRole("status", { name: "Problems in the program" })).toBeEmpty();
});

test("options reach the engine, and a second region can be chosen", async ({ page }) => {
  const source = `void f(double A[99]) { for (int i = 0; i < SIZE; i++) A[i] = 1; }
void g(int n, double B[n]) { for (int k = 0; k < n; k++) B[k] = 2; }`;
  await openPlayground(page, { source });
  await page.getByRole("button", { name: "Options", exact: true }).click();
  await page.getByRole("textbox", { name: "Defines" }).fill("SIZE=37");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Escape");
  await expect
    .poll(() => page.locator("pp-plot").evaluate((view) => view.picture?.plot?.statement.length))
    .toBe(37);
  await page.getByRole("combobox", { name: "Region" }).selectOption("2");
  await expect(codeOf(page)).toContainText("B[k] = 2");
});

test("a panel that cannot be downloaded leaves the others usable", async ({ page }) => {
  await page.route("**/json-view-*.js", (route) => route.abort());
  await openPlayground(page, { source: transpose, view: { tab: "json" } });
  await expect(page.getByRole("tabpanel")).toContainText("could not be downloaded");
  await page.getByRole("tab", { name: "Code" }).click();
  await typeOver(stepsBox(page), "interchange i j");
  await expect(codeOf(page)).toHaveText(/^for \(int j/);
});

test("a panel that throws says so, and comes back with the next picture", async ({ page }) => {
  await openPlayground(page, { source: transpose });
  await page.locator("pp-code").evaluate((view) => {
    view.render = () => {
      throw new Error("no ink");
    };
    view.requestUpdate();
  });
  await expect(page.getByRole("tabpanel")).toContainText("could not be drawn: no ink");
  await typeOver(stepsBox(page), "interchange i j");
  await expect(codeOf(page)).toHaveText(/^for \(int j/);
});

test("an engine that cannot be downloaded can be tried again", async ({ page, site }) => {
  site.replies.set("wasm/starter.wasm", { status: 500 });
  await openPlayground(page, { source: transpose });
  await expect(page.locator("pp-status")).toContainText("could not be loaded");
  site.replies.clear();
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(codeOf(page)).toContainText("A[j][i]");
});

test("Stop ends work that hangs, and the next edit gets a new worker", async ({ page, site }) => {
  site.replies.set("wasm/worker.js", { body: "onmessage = () => {};" });
  await page.goto("./#example=triangle");
  await expect(page.locator("pp-status")).toContainText("Working");
  site.replies.clear();
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.locator("pp-status")).toContainText("Stopped.");
  await typeOver(stepsBox(page), "");
  await expect(codeOf(page)).toContainText("for (");
});

test("IR waits for an LLVM module that is still being built, while C goes ahead", async ({ page, site }) => {
  site.replies.set("wasm/llvm.wasm", { status: 503, headers: { "Polyplay-Building": "1" } });
  await page.goto("./#example=llvm-ir");
  await expect(page.locator("pp-status")).toContainText("still being built");
  await page.goto("./#example=triangle");
  await expect(codeOf(page)).toContainText("for (");
  await page.goBack();
  await expect(page.locator("pp-status")).toContainText("still being built");
  site.replies.clear();
  await expect(page.locator("pp-source .badge")).toHaveText("LLVM IR");
  await expect(codeOf(page)).toContainText("for (");
});

test("the gallery has thumbnails, can be searched, and opens an example", async ({ page }) => {
  await openPlayground(page);
  await page.getByRole("button", { name: "Examples" }).click();
  const cards = page.getByRole("dialog").getByRole("link");
  await expect(cards.nth(24)).toBeAttached();
  await expect(cards.locator("svg")).toHaveCount(await cards.count());
  await page.getByRole("searchbox").fill("cholesky");
  await expect(cards).toHaveCount(1);
  await cards.click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(codeOf(page)).toContainText("sqrt");
});
