/** Finds the words worth colouring. It is a few patterns and no parser, so it costs little to download. */

import { css } from "lit";
import type { InputForm } from "../../../wasm_bindings/src/protocol.ts";

export type Language = InputForm | "steps";

export interface Token {
  from: number;
  to: number;
  kind: string;
}

const number = String.raw`(?<number>\b\d[\w.]*)`;
const string = String.raw`(?<string>"(?:\\.|[^"\\\n])*"?)`;
const words = (list: string) => String.raw`\b(?:${list.replaceAll(" ", "|")})\b`;

const cWords =
  "auto bool break case char const continue default do double else enum extern float for goto if inline int " +
  "long restrict return short signed size_t sizeof static struct switch typedef union unsigned void volatile while";
const islWords = "and or not exists mod floor ceil min max true false";
const llvmWords = "define declare label ptr void float double to br ret store switch call unreachable";

const patterns: Record<Language, string[]> = {
  c: [
    String.raw`(?<comment>//.*|/\*[^]*?(?:\*/|$(?![^])))`,
    string,
    String.raw`(?<keyword>^[ \t]*#[ \t]*\w+|${words(cWords)})`,
    number,
  ],
  json: [String.raw`(?<keyword>"(?:\\.|[^"\\\n])*"(?=\s*:))`, string, number],
  isl: ["(?<comment>#.*)", String.raw`(?<keyword>${words(islWords)}|^[ \t-]*\w+(?=:))`, number],
  llvm: [
    "(?<comment>;.*)",
    string,
    String.raw`(?<plain>[%@!#][\w.$-]+)`,
    String.raw`(?<keyword>${words(llvmWords)}|\bi\d+\b|(?<== )[a-z]+)`,
    number,
  ],
  steps: ["(?<comment>#.*)", string, String.raw`(?<keyword>(?:^|(?<=;))[ \t]*[a-z]+)`, number],
};

export function* tokensOf(text: string, language: Language): Generator<Token> {
  for (const { 0: found, index, groups = {} } of text.matchAll(
    new RegExp(patterns[language].join("|"), "gm"),
  )) {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    if (kind && kind !== "plain") yield { from: index, to: index + found.length, kind };
  }
}

export const tokenColours = css`
  .token-keyword { color: var(--keyword); }
  .token-number { color: var(--number); }
  .token-string { color: var(--string); }
  .token-comment { color: var(--muted); }
`;
