/** Figures leave the page as files that other programs can read. TeX itself is run in tests/views. */

import { expect, exported, leaning, openPlayground, test } from "./support.ts";

const name = '<img src=x> & \\emph{50%} "#_$"';
const state = { name, source: leaning, steps: "interchange i j", parameters: { n: 6 } };

test("the SVG is well-formed, stands alone, and keeps the name as text", async ({ page, context }) => {
  await openPlayground(page, state);
  const { bytes } = await exported(page, "SVG");
  const reader = await context.newPage();
  const found = await reader.evaluate((text) => {
    const root = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    return {
      tags: [...new Set([...root.querySelectorAll("*")].map((element) => element.tagName))].sort(),
      labels: [...root.querySelectorAll("text")].map((label) => label.textContent),
      discs: [...root.querySelectorAll(".points")].map((path) => path.getAttribute("d")?.match(/M/g)?.length),
    };
  }, bytes.toString());
  expect(found.tags).toEqual(["desc", "g", "path", "rect", "text", "title"]);
  expect(found.labels).toEqual(expect.arrayContaining([name, "Before", "After (illegal)", "S(2,0)"]));
  expect(found.discs).toEqual([25, 25]);
});

test("the PNG has the points and the red arrows on white, in the dark theme too", async ({
  page,
  context,
}) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await openPlayground(page, state);
  const { bytes } = await exported(page, "PNG");
  const reader = await context.newPage();
  const pixels = await reader.evaluate(async (base64) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))]));
    const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
    canvas?.drawImage(image, 0, 0);
    const all = new Uint32Array(
      canvas?.getImageData(0, 0, image.width, image.height).data.buffer ?? new ArrayBuffer(0),
    );
    const count = (abgr: number) => all.filter((pixel) => pixel === abgr).length;
    return { whiteShare: count(0xffffffff) / all.length, blue: count(0xffb27200), red: count(0xff281cc0) };
  }, bytes.toString("base64"));
  expect(pixels.whiteShare).toBeGreaterThan(0.7);
  expect(pixels.blue).toBeGreaterThan(50 * 500);
  expect(pixels.red).toBeGreaterThan(1000);
});

test("the TikZ is a whole document in which the name starts no command", async ({ page }) => {
  await openPlayground(page, state);
  const document = (await exported(page, "TikZ")).bytes.toString();
  expect(document).toMatch(/\\documentclass[\s\S]*\\begin\{tikzpicture\}[\s\S]*\\end\{document\}/);
  expect(document).toContain("\\char92}emph");
  expect(document).not.toContain("\\emph");
});
