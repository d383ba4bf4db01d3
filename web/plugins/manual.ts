/**
 * Makes the site's `manual/` out of docs/*.md. A block of code under a comment such as
 * `<!-- widget steps="tile i j size=4" -->` becomes a live widget with those attributes.
 */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Marked } from "marked";
import type { Plugin } from "vite";
import { palettes, type Theme } from "../src/core/palette.ts";

/** The pages by group, each under the name of its file. */
export const contents: Record<string, string[]> = {
  Learn: ["tutorial", "glossary"],
  "The page": ["playground", "views", "run", "lessons", "widget"],
  Programs: ["input", "cpp", "mlir", "jscop", "llvm", "model", "counts", "files"],
  Transformations: ["steps", "codegen"],
  Reference: ["cli", "api", "limits", "performance", "architecture", "building"],
};

const escaped = (text: string) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** As GitHub names a heading, so that one link serves in both places. */
const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, "")
    .replaceAll(" ", "-");

function bodyOf(markdown: string): string {
  let widget: string | undefined;
  const marked = new Marked({
    renderer: {
      heading({ tokens, text, depth }) {
        return `<h${depth} id="${anchorOf(text)}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
      },
      // The repository's other files are not part of the site.
      link({ href, tokens }) {
        const words = this.parser.parseInline(tokens);
        return href.startsWith("../")
          ? words
          : `<a href="${escaped(href.replace(/^(\w+)\.md/, "$1.html"))}">${words}</a>`;
      },
      html({ text }) {
        widget = /^<!-- widget (.*) -->/.exec(text)?.[1];
        return text.startsWith("<!--") ? "" : escaped(text);
      },
      code({ text, lang = "" }) {
        const attributes = widget;
        widget = undefined;
        const part = /(?:^| )(before|steps|after)$/.exec(lang)?.[1];
        return attributes === undefined
          ? `<pre tabindex="0"${part ? ` data-part="${part}"` : ""}><code>${escaped(text)}</code></pre>\n`
          : `<poly-play ${attributes}>${escaped(text)}</poly-play>\n`;
      },
    },
  });
  return marked.parse(markdown, { async: false }).replaceAll("<table>", '<table tabindex="0">');
}

const titleOf = (markdown: string) => /^# (.*)/.exec(markdown)?.[1].replaceAll("`", "") ?? "";

function pageOf(name: string, texts: Map<string, string>): string {
  const markdown = texts.get(name) ?? "";
  const body = bodyOf(markdown);
  const link = (other: string) =>
    `<a href="${other}.html"${other === name ? ' aria-current="page"' : ""}>${escaped(titleOf(texts.get(other) ?? ""))}</a>`;
  const groups = Object.entries(contents).map(
    ([group, names]) => `<div><h2>${group}</h2>${names.map(link).join("")}</div>`,
  );
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'">
<title>${escaped(titleOf(markdown))} · polyplay</title>
<link rel="icon" href="../icon.svg">
<link rel="stylesheet" href="manual.css">
${body.includes("<poly-play ") ? '<script type="module" src="../poly-play.js"></script>' : ""}
</head>
<body>
<header><a class="home" href="../"><img src="../icon.svg" width="22" height="22" alt="">polyplay</a><a class="jump" href="#contents">Contents</a><a href="../">Playground</a></header>
<main>${body}</main>
<nav id="contents" aria-label="Contents">${groups.join("")}</nav>
</body>
</html>
`;
}

/** By path in the site. */
export function manualFiles(root: string): Map<string, string> {
  const read = (path: string) => readFileSync(join(root, path), "utf8");
  const names = Object.values(contents).flat();
  const texts = new Map(names.map((name) => [name, read(`docs/${name}.md`)]));
  const colours = (theme: Theme) =>
    `:root { ${Object.entries(palettes[theme])
      .map(([name, value]) => `--${name}: ${value};`)
      .join(" ")} }`;
  const style = `${colours("light")}\n@media (prefers-color-scheme: dark) { ${colours("dark")} }\n${read("web/manual.css")}`;
  return new Map([
    ...names.map((name): [string, string] => [`manual/${name}.html`, pageOf(name, texts)]),
    ["manual/manual.css", style],
  ]);
}

export function manual(root: string): Plugin {
  return {
    name: "manual",
    generateBundle() {
      for (const [fileName, source] of manualFiles(root)) this.emitFile({ type: "asset", fileName, source });
    },
  };
}
