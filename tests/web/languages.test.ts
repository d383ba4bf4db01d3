/** What is coloured in each language. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { highlightTree } from "@lezer/highlight";
import { highlighter, languages } from "../../web/src/editor/languages.ts";

const cases = {
  c: ['for (int i2 = 0; f("x");) // end', 'keyword for|keyword int|number 0|string "x"|comment // end'],
  json: ['{"for": "i", "from": 1}', 'keyword "for"|string "i"|keyword "from"|number 1'],
  isl: ["domain: { S[order] : order > 0 or n1 } # c", "keyword domain|number 0|keyword or|comment # c"],
  llvm: ["%to = add i32 %1, 2 ; c", "keyword add|keyword i32|number 2|comment ; c"],
  steps: ["tile i2 size=4; reverse j\n# off", "keyword tile|number 4|keyword reverse|comment # off"],
};

for (const [name, [text, expected]] of Object.entries(cases)) {
  test(`${name} is coloured`, () => {
    const found = [];
    highlightTree(languages[name].parser.parse(text), highlighter, (from, to, classes) =>
      found.push(`${classes.replace("token-", "")} ${text.slice(from, to)}`),
    );
    assert.equal(found.join("|"), expected);
  });
}
