/** The site on a host that goes away, fails, hangs or gets a new deployment, and in a restricted frame. */

import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type { Page } from "@playwright/test";
import { built } from "./site-server.ts";
import {
  chooseFromFileMenu,
  codeOf,
  expect,
  expectSteps,
  fragmentFor,
  keptPaths,
  openPlayground,
  settled,
  stepsBox,
  test,
  transpose,
  typeOver,
} from "./support.ts";

async function firstVisit(page: Page) {
  await openPlayground(page, { name: "Mine", source: transpose });
  for (const part of [
    "examples-",
    "draft-list-",
    "share-",
    "editing-",
    "engine.wasm",
    "engine.js",
    "index.html",
  ])
    await expect.poll(async () => (await keptPaths(page)).join(), part).toContain(part);
  await page.waitForLoadState("networkidle");
}

/** Writes the site as another build would have it: every hashed name is new, and the page has a new title. */
function nextBuild(folder: string): string {
  const files = readdirSync(built, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const paths = files.map((entry) => join(entry.parentPath, entry.name).slice(built.length));
  const hashes = new Set(
    paths.flatMap((path) => /(?<=^wasm\/)\w+|(?<=^assets\/.*)[\w-]{8}(?=\.\w+$)/.exec(path) ?? []),
  );
  const renamed = (text: string) =>
    [...hashes].reduce((now, hash) => now.replaceAll(hash, [...hash].reverse().join("")), text);
  for (const path of paths) {
    const file = join(folder, renamed(path));
    mkdirSync(dirname(file), { recursive: true });
    if (path.endsWith(".wasm")) cpSync(built + path, file);
    else
      writeFileSync(
        file,
        renamed(readFileSync(built + path, "utf8")).replace('<html lang="en">', '<html lang="en-GB">'),
      );
  }
  return `${folder}/`;
}

test.describe("with the service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("after a first visit by a share link, the home page and the user's work open offline", async ({
    page,
    site,
  }) => {
    await firstVisit(page);
    site.close();
    await openPlayground(page);
    await expect(codeOf(page)).toContainText("for (");
    await typeOver(stepsBox(page), "skew i by=t");
    await expectSteps(page, "skew i by=t");
    await chooseFromFileMenu(page, "Your work");
    await expect(page.getByRole("dialog").getByRole("listitem")).toContainText("skew i by=t");
  });

  for (const fault of [503, "hangs"] as const) {
    test(`the kept site is used when the host ${fault === 503 ? "answers 503" : fault}`, async ({
      page,
      site,
    }) => {
      await firstVisit(page);
      site.host.fault = fault;
      await page.reload({ waitUntil: "domcontentloaded" });
      await expect(codeOf(page)).toContainText("B[i][j]");
    });
  }

  test("a new deployment leaves an open tab its files, until that tab is gone", async ({
    page,
    site,
  }, info) => {
    await firstVisit(page);
    const old = (await keptPaths(page)).filter((path) => path.startsWith("wasm/"));
    site.host.root = nextBuild(info.outputPath("next"));
    const tab = await page.context().newPage();
    await openPlayground(tab, { source: transpose });
    await expect(tab.locator("html")).toHaveAttribute("lang", "en-GB");
    await tab.evaluate(async () => {
      const { installing, waiting } = await (await navigator.serviceWorker.ready).update();
      if (installing ?? waiting)
        await new Promise((resolve) => navigator.serviceWorker.addEventListener("controllerchange", resolve));
    });
    await tab.reload();
    await settled(tab);
    await tab.waitForLoadState("networkidle");
    // The host no longer has them, so only the kept copies can answer.
    const statuses = await page.evaluate(
      (paths) => Promise.all(paths.map(async (path) => (await fetch(path)).status)),
      old,
    );
    expect(statuses).toEqual([200, 200, 200, 200]);

    await page.close();
    await tab.reload();
    await expect.poll(() => keptPaths(tab)).not.toContain(old[0]);
  });
});

test("a widget that was opened before a deployment still loads its parts and its own engine", async ({
  page,
  site,
}, info) => {
  site.replies.set("w.html", {
    body: `<script type="module" src="poly-play.js"></script>
      <poly-play panels="code run" params="n=8" steps="interchange i j" view='{"run.size.n":16}'>${transpose}</poly-play>`,
  });
  await page.goto("./w.html");
  await expect(codeOf(page)).toContainText("for (");
  const next = nextBuild(info.outputPath("next"));
  await promisify(execFile)(process.execPath, [
    "--import",
    "tsx",
    "scripts/keep-published.ts",
    site.url,
    next,
  ]);
  site.host.root = next;
  await page.getByRole("tab", { name: "Run" }).click();
  await page.locator("pp-run").getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.getByText("Same result", { exact: true })).toBeVisible();
  await page.reload();
  await expect(codeOf(page)).toContainText("for (");
});

test("an iframe starts with only scripts allowed, and shows the usual panels if none is named", async ({
  page,
  site,
}) => {
  const src = `embed.html${fragmentFor({ source: transpose, steps: "interchange i j" })}&panels=`;
  site.replies.set("course.html", {
    body: `<iframe sandbox="allow-scripts" width="800" height="720" src="${src}"></iframe>`,
  });
  await page.goto("./course.html");
  await expect(codeOf(page.frameLocator("iframe").locator("poly-play"))).toHaveText(/^for \(int j/);
});

test("Share does not let the last panel be unticked", async ({ page }) => {
  await openPlayground(page, { source: transpose });
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByRole("dialog").getByRole("checkbox", { name: "Code" }).uncheck();
  await expect(page.getByRole("dialog").getByRole("checkbox", { checked: true })).toBeDisabled();
});
