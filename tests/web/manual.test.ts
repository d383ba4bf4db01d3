/** The manual that the site holds: every page is in it, every link leads somewhere, and every widget works. */

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { root } from "../../scripts/cache.ts";
import { contents, manualFiles } from "../../web/plugins/manual.ts";
import { engine } from "../views/support.ts";

const files = manualFiles(root);

test("each page of the docs is in the manual's contents", () => {
  const pages = readdirSync(`${root}/docs`).filter((name) => name.endsWith(".md"));
  assert.deepEqual(
    Object.values(contents)
      .flat()
      .map((name) => `${name}.md`)
      .sort(),
    pages.sort(),
  );
});

test("each link within the manual leads to a page and a heading", () => {
  const broken = [...files].flatMap(([path, html]) =>
    [...html.matchAll(/<a[^>]* href="(?!\.\.\/|https?:)([^"#]*)#?([^"]*)"/g)].flatMap(([, page, anchor]) => {
      const target = page === "" ? html : files.get(`manual/${page}`);
      return target?.includes(anchor && ` id="${anchor}"`) ? [] : `${path}: ${page}#${anchor}`;
    }),
  );
  assert.deepEqual(broken, []);
});

test("the tutorial's steps are legal, but for the interchange that it says is refused", async () => {
  const widgets = [...files.get("manual/tutorial.html").matchAll(/<poly-play ([^>]*)>([^<]*)</g)];
  const statuses = [];
  for (const [, attributes, text] of widgets) {
    const source = text.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
    const steps = /steps="([^"]*)"/.exec(attributes)?.[1];
    const { status, diagnostics } = await engine.analyze({ source, steps, code: false });
    if (status === 3) assert.match(diagnostics[0].repairs[0], /^skew/);
    statuses.push(status);
  }
  assert.deepEqual(statuses, [0, 0, 3, 0, 0]);
});
