/** The languages of the editors and the listings. CodeMirror has C, C++ and JSON; the rest are rules for its simple mode. */

import { jsonLanguage } from "@codemirror/lang-json";
import { StreamLanguage } from "@codemirror/language";
import { c, cpp } from "@codemirror/legacy-modes/mode/clike";
import { type Rule, simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import { tagHighlighter, tags } from "@lezer/highlight";
import { css } from "lit";

const comment = (regex: RegExp): Rule => ({ regex, token: "comment" });
const keyword = (regex: RegExp): Rule => ({ regex, token: "keyword" });

/** The last rule takes a whole name, so that no rule matches inside one. */
const simple = (...rules: Rule[]) =>
  StreamLanguage.define(
    simpleMode({
      start: [
        ...rules,
        { regex: /"(?:\\.|[^"\\])*"?/, token: "string" },
        { regex: /\d[\w.]*/, token: "number" },
        { regex: /\w+/, token: null },
      ],
    }),
  );

export const languages = {
  c: StreamLanguage.define(c),
  cpp: StreamLanguage.define(cpp),
  json: jsonLanguage,
  isl: simple(comment(/#.*/), keyword(/(?:and|or|not|exists|mod|floor|ceil|min|max|true|false)\b/), {
    ...keyword(/[\s-]*\w+(?=:)/),
    sol: true,
  }),
  llvm: simple(
    comment(/;.*/),
    { regex: /[%@!#][\w.$-]+/, token: null },
    { regex: /(= )([a-z]+)/, token: ["operator", "keyword"] },
    keyword(/(?:define|declare|label|ptr|void|float|double|to|br|ret|store|switch|call|unreachable|i\d+)\b/),
  ),
  mlir: simple(
    comment(/\/\/.*/),
    { regex: /[%@!#^][\w.$-]+/, token: null },
    keyword(/[a-z_]+\.[\w.]+/),
    keyword(
      /(?:module|return|call|private|to|step|else|iter_args|reduce|symbol|min|max|mod|(?:floor|ceil)div)\b/,
    ),
    keyword(/(?:affine_map|affine_set|memref|vector|tensor|index|[if]\d+)\b/),
  ),
  jscop: jsonLanguage,
  steps: simple(
    comment(/#.*/),
    { ...keyword(/\s*[a-z]+/), sol: true },
    { regex: /(;\s*)([a-z]+)/, token: ["operator", "keyword"] },
  ),
};

export type Language = keyof typeof languages;

export const highlighter = tagHighlighter([
  { tag: [tags.keyword, tags.typeName, tags.meta, tags.propertyName], class: "token-keyword" },
  { tag: tags.number, class: "token-number" },
  { tag: tags.string, class: "token-string" },
  { tag: tags.comment, class: "token-comment" },
]);

export const tokenColours = css`
  .token-keyword { color: var(--keyword); }
  .token-number { color: var(--number); }
  .token-string { color: var(--string); }
  .token-comment { color: var(--muted); }
`;
