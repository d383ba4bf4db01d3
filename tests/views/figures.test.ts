/** Exported figures: TikZ goes through a real TeX engine, and names stay text. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { figureSvg, figureTikz } from "../../web/src/export/index.ts";
import { thumbnailSvg } from "../../web/src/export/thumbnail.ts";
import { gallery, leaning, pictureOf, product, stateWith } from "./support.ts";

const lacksTex = spawnSync("kpsewhich", ["tikz.sty"]).status !== 0;
const withTex = { skip: lacksTex && !process.env.CI && "pdflatex with TikZ is not installed" };

/** Returns TeX's log, having checked that it made one page and found every character. */
function compile(document) {
  const folder = mkdtempSync(join(tmpdir(), "polyplay-tikz-"));
  try {
    writeFileSync(join(folder, "figure.tex"), document);
    const flags = ["-no-shell-escape", "-halt-on-error", "-interaction=nonstopmode"];
    const { status, stdout } = spawnSync("pdflatex", [...flags, "figure.tex"], {
      cwd: folder,
      encoding: "utf8",
    });
    assert.equal(status, 0, stdout?.slice(-1500));
    const log = readFileSync(join(folder, "figure.log"), "utf8");
    assert.match(log, /Output written on figure\.pdf \(1 page/);
    assert.doesNotMatch(log, /Missing character|Overfull/);
    return log;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const awkward = '<b>&amp; "é" 行列 \\typeout{RAN} $x_1^2$ 50% #1 ~{ `!` \u0001\n\n]]>';

test("TikZ compiles for tiles, a witness, three dimensions and an empty domain", withTex, async () => {
  const view = { "plot.colour": "time", "plot.order": true };
  compile(figureTikz(await pictureOf(leaning, "skew j by=i; tile i j size=3,3", { n: 8 }), stateWith(view)));
  compile(figureTikz(await pictureOf(leaning, "interchange i j", { n: 5 }), stateWith()));
  compile(
    figureTikz(await pictureOf(product, "tile i j size=2,2", { n: 3 }), stateWith({ "plot.dimensions": 3 })),
  );
  compile(figureTikz(await pictureOf(leaning, "", { n: 0 }), stateWith()));
});

test("TikZ compiles for the largest plot", withTex, async () => {
  compile(figureTikz(await pictureOf(leaning, "skew j by=i; tile i j size=16,16", { n: 142 }), stateWith()));
});

test("TeX's special characters in names are printed, not obeyed", withTex, async () => {
  const picture = await pictureOf("for (int i_0 = 0; i_0 < n_max; i_0++) S_1: A[i_0] = 0;", "reverse i_0");
  const document = figureTikz(picture, stateWith({}, awkward));
  assert.match(document, /^[\n -~]*$/);
  assert.doesNotMatch(compile(document), /^RAN/m);
});

test("markup in a name is escaped in SVG", async () => {
  const svg = figureSvg(await pictureOf(leaning), stateWith({}, awkward));
  assert.match(svg, /<title>&#60;b&#62;&#38;amp;/);
  assert.doesNotMatch(svg.replaceAll("\n", ""), /<b>|\]\]>|\p{Cc}|var\(/u);
});

test("a figure says what the engine left out, and a missing plot is an error in words", async () => {
  const picture = await pictureOf(leaning, "", { n: 500 });
  assert.ok(figureSvg(picture, stateWith()).includes(picture.plot.omitted.slice(0, 20)));
  assert.throws(() => figureSvg({ ...picture, plot: undefined }, stateWith()), /no plot/);
});

test("every example has a small thumbnail with points and no text", async () => {
  for (const { id, source, steps, parameters } of gallery) {
    const { region, plot } = await pictureOf(source, steps, parameters);
    const svg = thumbnailSvg(region, plot);
    assert.ok(svg.includes('class="points"') && !svg.includes("<text") && svg.length < 30_000, id);
  }
});
