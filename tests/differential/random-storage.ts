/** Random kernels with temporaries, scratch space and scalars that outlive their loops, and steps that move those. */

import { type Random, randomStep } from "./random-kernel.js";

export function randomStorageKernel(random: Random): string {
  const over = (name: string, end: string) =>
    random.oneIn(4)
      ? `for (int ${name} = ${end} - 1; ${name} >= 0; ${name}--)`
      : `for (int ${name} = 0; ${name} < ${end}; ${name}++)`;
  const inside = (name: string, end: string) => `for (int ${name} = 1; ${name} < ${end} - 1; ${name}++)`;
  const near = (name: string) => name + random.pick("", "", " + 1", " - 1");
  const [rows, columns] = [over("i", "n"), over("j", "m")];
  const input = () => `A[${near("i")} + 1][${near("j")} + 1]`;
  const row = random.pick("X", "L[0]");
  const body = random.pick(
    `${rows} ${columns} L[i][j] = ${input()};
     ${inside("i", "n")} ${columns} B[i][j] = L[${near("i")}][j] - L[${near("i")}][j] / 2;`,
    `${rows} { ${columns} L[i][j] = ${input()}; ${inside("j", "m")} B[i][j] = L[i][${near("j")}] + L[i][j - 1]; }`,
    `${rows} { ${columns} ${row}[j] = ${input()}; ${inside("j", "m")} B[i][j] = ${row}[${near("j")}] + ${row}[j - 1]; }`,
    `${rows} ${columns} { s = ${input()}; for (int k = 0; k < 3; k++) s += A[k][j]; B[i][j] = s; }`,
    `${rows} ${columns} { if (n > 4) s = ${input()}; B[i][j] = s; }`,
    `${rows} { s = A[i][0]; ${columns} B[i][j] += s; if (i == n - 1) X[1] = s; }`,
    `${rows} ${columns} if (${input()} > 0) B[j][i] = ${input()};`,
    `${rows} ${columns} A[i + 1][j + 1] = ${input()} / 2 - ${input()} / 4;`,
    `${rows} ${columns} ${over("k", "n")} B[i][j] += A[i][k] * ${random.pick("A[k][j]", "X[k * m + j]", "X[j * n + k]")};`,
  );
  return `void kernel(int n, int m, int T, double A[][48], double B[][48], double X[]) {
double s = 3, L[16][16];
#pragma scop
${body}
#pragma endscop
${random.pick("", "X[-900] = s;")}
}
`;
}

export const randomStorageStep: typeof randomStep = (random, loops) => {
  if (random.oneIn(2)) return randomStep(random, loops);
  const loop = () => random.pick(...loops).reference;
  return random.pick(
    "contract L",
    `contract L; ${randomStep(random, loops)}`,
    `pack ${random.pick("A", "B", "X", "L")} at=${loop()}`,
    `pack ${random.pick("A", "B")} at=${loop()}`,
    `parallel ${loop()}`,
    `promote ${loop()}`,
    `jam ${loop()} factor=2`,
    `vectorize ${loop()} width=4`,
  );
};
