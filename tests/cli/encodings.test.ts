// Source is taken as bytes. What is not UTF-8 comes back unchanged, or is refused with its cause.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { fileOf, sourceOf } from "../../wasm_bindings/src/cli/encoding.js";
import { decodeText } from "../../wasm_bindings/src/text.js";
import { kernel, workspace } from "./polyplay.js";

/** The strings below have one byte in each character. */
const bytes = (text: string) => Buffer.from(text, "latin1");
const utf8 = (text: string) => Buffer.from(text).toString("latin1");
const hyou = "\x95\\"; // 表 in Shift-JIS: its second byte is ASCII's backslash.

const words = {
  "Latin-1": "Gr\xf6\xdfe \xab\xe9\xbb",
  "Shift-JIS": `${hyou}\x8e\xa6 \x89\xc2\x94\\`,
  "GBK that is partly valid UTF-8": "\xb5\xe7\xc2\xb7 \xc3\x97",
  "UTF-8 with a stray byte": `${utf8("Größe ≤ 😀")} \xe9`,
};

const sample = (word: string) => `/* ${word} */
#pragma region ${word.split(" ")[0]}.
const char *title = "${word}"; /* a comment that goes on,
  ${utf8("×")} */
void kernel(int n, double *A, double *B) {
  // ${word}.
  for (int i = 0; i < n; i++)
    A[i] = "${word}"[0] + /* ${word} */ B[i];
}
`;

for (const [name, word] of Object.entries(words)) {
  test(`${name} comes back byte for byte, also in the new loops and the fallback`, (t) => {
    const { run } = workspace(t, { "plain.c": bytes(sample("WORD END")), "k.c": bytes(sample(word)) });
    const plain = run(["codegen", "plain.c", "-t", "tile i size=4"], { encoding: "latin1" }).stdout;
    assert.equal(plain.match(/"WORD END"\[0\]/g)?.length, 2);
    const expected = plain.replaceAll("WORD END", word).replace("WORD", word.split(" ")[0]);
    assert.equal(run(["codegen", "k.c", "-t", "tile i size=4"], { encoding: "latin1" }).stdout, expected);

    const { stdout } = run(["codegen", "k.c", "-t", "tile i size=4", "--json"], { encoding: "buffer" });
    const result = JSON.parse(decodeText(stdout));
    assert.equal(result.code, bytes(expected).toString());
    assert.deepEqual(Buffer.from(result.codeBase64, "base64"), bytes(expected));
  });
}

test("a stray byte leaves the columns, the excerpt and the pasted characters of UTF-8 alone", (t) => {
  const comment = `/* ${utf8("Größe 😀")} \xe9 \xb0 \xe2\x82 */`;
  const { run } = workspace(t, {
    "bad.c": bytes(`${comment} for (i = 0; i < n; i++) A[i] = ];\n`),
    "pasted.c": bytes(`${comment}\nfor (i = 0; i ${utf8("≤")} n; i++) A[i] = 2 ${utf8("×")} i;\n`),
  });
  const shown = "/* Größe 😀 � � � */ for (i = 0; i < n; i++) A[i] = ];";
  const { stderr } = run(["analyze", "bad.c"]);
  assert.ok(stderr.startsWith(`bad.c:1:${[...shown].length - 1}: error`), stderr);
  assert.ok(stderr.includes(shown), stderr);
  const { stdout } = run(["codegen", "pasted.c"], { encoding: "latin1" });
  assert.ok(stdout.startsWith(comment));
  assert.match(stdout, /i <= n[\s\S]*= 2 \* /);
});

test("a character constant has the value of its byte, also from a header", (t) => {
  const { run } = workspace(t, {
    "k.h": bytes("#define LAST ('\xe9' & 255)\n"),
    "k.c": '#include "k.h"\nvoid f(double *A) { for (int i = 0; i <= LAST; i++) A[i] = 0; }\n',
  });
  assert.match(run(["analyze", "k.c", "-v"]).stdout, /i <= 233\b/);
});

const withLine = (line: string) =>
  bytes(`void f(int n, double *A, double *B) {
  for (int i = 0; i < n; i++) {
    ${line}
    A[i] = 1;
    B[i] = 2;
  }
}
`);

test("a last byte 0x5C that may continue a line over code is refused where it stands", (t) => {
  for (const line of [
    `// ${hyou}`,
    `// ${hyou}\r`,
    `// ${hyou} `,
    "// \x89\xc2\x94\\",
    `#pragma mark ${hyou}`,
  ]) {
    const { status, stdout, stderr } = workspace(t, { "k.c": withLine(line) }).run(["codegen", "k.c"]);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, /^k\.c:3:\d+: error: This line ends in a byte 0x5C[\s\S]*Shift-JIS/);
  }
});

test("a last byte 0x5C is accepted where its meaning is plain, or makes no difference", (t) => {
  const statements = {
    [`// ${hyou}\n`]: 2,
    [`// ${hyou}\n    // more`]: 2,
    [`/* ${hyou}\n    more */`]: 2,
    [`// ${hyou} \\`]: 1,
    [`// ${utf8("表")}\\`]: 1,
  };
  for (const [line, count] of Object.entries(statements)) {
    const { stdout } = workspace(t, { "k.c": withLine(line) }).run(["analyze", "k.c", "--json"]);
    assert.equal(JSON.parse(stdout).regions[0].statements.length, count, line);
  }
});

test("a byte 0x5C before a quote is read in the one way that is C, and refused if both are", (t) => {
  for (const text of [`"${hyou}"`, `"${hyou}\\"`, '"\\"caf\xe9\\""', `"${hyou}" "${hyou}"`]) {
    const source = `void f(int n, double *A) { for (int i = 0; i < n; i++) A[i] = ${text}[0] + i; }\n`;
    const { run } = workspace(t, { "k.c": bytes(source) });
    const { stdout } = run(["codegen", "k.c", "-t", "shift i by=1", "--fallback", "trap"], {
      encoding: "latin1",
    });
    assert.ok(stdout.includes(`A[i - 1] = ${text}[0] + (int)(i - 1);`), stdout);
  }
  const { run } = workspace(t, { "k.c": bytes(`char *s = "${hyou}"; // 5"; \n${kernel}`) });
  assert.match(run(["codegen", "k.c"]).stderr, /^k\.c:1:11: error: Where this quoted text ends/);
});

test("what cannot be read gets a message that names the cause", (t) => {
  const { run } = workspace(t, {
    "bare.c": Buffer.from(kernel, "utf16le"),
    "includes.c": `#include "bare.c"\n${kernel}`,
    "cut.c": Buffer.from(`\ufeff${kernel}`, "utf16le").subarray(0, -1),
    "name.c": bytes("for (i = 0; i < n; i++) A[i] = \xe9;\n"),
  });
  for (const [file, cause] of Object.entries({
    "bare.c": /`bare.c` cannot be read.*UTF-16 without a byte-order mark/,
    "includes.c": /`bare.c` cannot be read.*UTF-16 without a byte-order mark/,
    "cut.c": /not valid UTF-16LE/,
    "name.c": /name.c:1:32: error[\s\S]*not UTF-8/,
  })) {
    const { status, stderr } = run(["codegen", file]);
    assert.equal(status, 1);
    assert.match(stderr, cause);
  }
  assert.throws(() => decodeText(bytes("Gr\xf6\xdfe")), /not valid UTF-8/);
});

test("any bytes that are read are written back the same", () => {
  const start = fc.constantFrom([0x20], [0xef, 0xbb, 0xbf]);
  const property = fc.property(start, fc.array(fc.integer({ min: 1, max: 255 })), (mark, others) => {
    const file = Buffer.from([...mark, ...others]);
    assert.deepEqual(fileOf(sourceOf(file)), file);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
