/** Random nests of arithmetic in mixed types, with tests, sums and gathers, and steps that make vectors of them. */

import type { Random, randomStep } from "./random-kernel.js";

export function randomVectorKernel(random: Random): string {
  const real = random.pick("float", "double");
  const whole = random.pick("int", "unsigned", "long", "short", "signed char");
  const deeper = (depth: number) => depth > 0 && !random.oneIn(4);
  const at = (loops: string[]) =>
    `[${random.pick(...loops)}][${random.pick(...loops, "j", "j + 1", "2 * j", "m - j")}]`;

  const integer = (loops: string[], depth: number): string => {
    const part = () => integer(loops, depth - 1);
    if (!deeper(depth)) return random.pick(`W${at(loops)}`, `W${at(loops)}`, `P[j]`, "3", "j", "n");
    return random.pick(
      () => `(${part()} ${random.pick("+", "-", "*", "&", "^", "|")} ${part()})`,
      () => `(P[j] ? ${part()} ${random.pick("/", "%")} P[j] : -${part()})`,
      () => `(${part()} >> (P[j] & 3))`,
      () => `(${test(loops, depth - 1)})`,
      () => `(${random.pick("unsigned char", "short", "long")})~${part()}`,
      () => `(int)(9 * X${at(loops)})`,
    )();
  };
  const number = (loops: string[], depth: number): string => {
    const part = () => number(loops, depth - 1);
    if (!deeper(depth))
      return random.pick(`X${at(loops)}`, `X${at(loops)}`, "X[i][P[j]]", "a", "0.1", "0.3f", "-0.0f");
    return random.pick(
      () => `(${part()} ${random.pick("+", "-", "*")} ${part()})`,
      () => `(${part()} / 3 + ${integer(loops, depth - 1)} % 64)`,
      () => `(${test(loops, depth - 1)} ? ${part()} : ${part()})`,
      () => `${random.pick("fabs", "fabsf", "floor")}(${part()})`,
      () => `-(${part()})`,
    )();
  };
  const test = (loops: string[], depth: number): string =>
    random.pick(
      () => `${number(loops, depth)} ${random.pick("<", ">=")} ${number(loops, 0)}`,
      () => `${integer(loops, depth)} ${random.pick("==", "!=", ">")} 3`,
      () => `!P[j] ${random.pick("&&", "||")} X${at(loops)} > 0`,
    )();
  const update = (target: string, loops: string[]) =>
    random.pick(
      () => `${target} ${random.pick("+=", "-=")} ${number(loops, 2)};`,
      () => `{ ${real} t = ${number(loops, 2)}; if (t > ${target}) ${target} = t; }`,
      () => `if (${test(loops, 1)}) ${target} += ${number(loops, 1)}; else Z[i][j] ^= ${integer(loops, 2)};`,
    )();

  const [plane, space] = [
    ["i", "j"],
    ["i", "j", "k"],
  ];
  const columns = random.pick(
    "for (int j = 0; j < m; j++)",
    "for (int j = 1; j < m; j++)",
    "for (int j = 0; j <= i; j++)",
    "for (int j = i; j < m; j++)",
    "for (int j = m - 1; j >= 0; j--)",
    "for (int j = 0; j < m; j += 2)",
    "for (int j = 0; j < 7; j++)",
  );
  const sum = `for (int k = ${random.pick("0", "0", "i")}; k < ${random.pick("n", "T", "3")}; k++)`;
  const result = random.pick("Y[i][j]", "Y[i][j]", "Y[j][i]");
  const body = random.pick(
    () => `{ ${result} = ${number(plane, 3)}; Z[i][j] = ${integer(plane, 3)}; }`,
    () => update(result, plane),
    () => `${sum} ${update(result, space)}`,
    () => `{ ${real} s = ${number(plane, 1)}; ${sum} ${update("s", space)} ${result} = s; }`,
    () => `${sum} Z[i][j] += ${integer(space, 2)} % 8;`,
    () => `{ Y[i][j] = Y[i][j + 1] * ${number(plane, 1)}; Z[i][j + 1] = P[j]; Z[i][47] += Z[i][j] & 1; }`,
  )();
  return `#include <math.h>
void kernel(int n, int m, int T, ${real} a, ${real} X[][48], ${real} Y[][48], ${whole} W[][48], ${whole} Z[][48], int P[]) {
for (int i = 0; i < n; i++)
  ${columns}
    ${body}
}
`;
}

export const randomVectorStep: typeof randomStep = (random, loops) => {
  const loop = () => random.pick(...loops).reference;
  const lanes = `vectorize ${random.pick("j", "j", "j", loop())} width=${random.pick(2, 4, 6, 8, 16)}`;
  if (!loops.some(({ reference }) => /\bv[ijk]/.test(reference)) && !random.oneIn(3)) return lanes;
  return random.pick(
    `jam i factor=${random.pick(2, 3)}`,
    `promote ${loop()}`,
    `parallel ${loop()}`,
    `pack ${random.pick("X", "Y", "W")} at=${loop()}`,
    `tile ${loop()} size=${random.pick(4, 8, "T")}`,
    `interchange i ${loop()}`,
    `unroll ${loop()} factor=2`,
    `reverse ${loop()}`,
  );
};
