/** Writes a random C kernel as C++: its matrices become containers or classes, and its statements use references. */

import { cppPrelude } from "./cpp-cases.js";
import type { Random } from "./random-kernel.js";

/** One way to hold `double A[][48]`. */
interface Matrix {
  /** Declares the type `Grid`. */
  declaration: string;
  /** Declares `own`, from the pointer `from`. */
  load(own: string, from: string): string;
  store?(own: string, to: string): string;
  /** Elements are `A(i, j)`, and there are no rows. */
  isCalled?: boolean;
}

const built = (own: string, from: string) => `Grid ${own}(&${from}[0][0], 48);`;

const views: Matrix[] = [
  {
    declaration: `class Grid { double *cells_; long stride_;
public:
Grid(double *cells, long stride) : cells_(cells), stride_(stride) {}
double *operator[](long i) const { return cells_ + i * stride_; } };`,
    load: built,
  },
  {
    declaration: `namespace lib { template <class Cell> struct View { Cell *cells; int stride;
View(Cell *first, int length) : cells(first), stride(length) {}
Cell &operator()(long i, long j) { return cells[i * stride + j]; } }; }
using Grid = lib::View<double>;`,
    load: built,
    isCalled: true,
  },
];

/** These check their subscripts, so they suit only kernels that have no negative ones. */
const containers: Matrix[] = [
  {
    declaration: "using Grid = std::vector<std::vector<double>>;",
    load: (own, from) =>
      `Grid ${own}; for (int r = 0; r < 48; r++) ${own}.emplace_back(${from}[r], ${from}[r] + 48);`,
    store: (own, to) =>
      `for (int r = 0; r < 48; r++) std::copy(${own}[r].begin(), ${own}[r].end(), ${to}[r]);`,
  },
  {
    declaration: "using Grid = std::array<std::array<double, 48>, 48>;",
    load: (own, from) => `Grid &${own} = *reinterpret_cast<Grid *>(${from});`,
  },
];

const subscript = String.raw`\[((?:[^[\]]|\[[^[\]]*\])*)\]`;
const element = new RegExp(String.raw`\b([AB])${subscript}${subscript}`, "g");

function asCppStatements(random: Random, body: string, matrix: Matrix): string {
  const row = matrix.isCalled
    ? "auto *row = &A($1, 0)"
    : random.pick("auto &&row = A[$1]", "auto *row = &A[$1][0]");
  const statements = body
    .replace(/double t = ([^;]*);/g, (_, value) =>
      random.pick(
        `auto t{${value}};`,
        `const double t(${value});`,
        `const auto &t = ${value};`,
        `auto &t = ${value};`,
      ),
    )
    .replace(/double \*row = A\[(\w+)\]/g, row)
    .replace(/\((unsigned|unsigned char|signed char)\)\(/g, "static_cast<$1>(")
    .replaceAll("(n < m ? n : m)", "std::min<long>(n, m)")
    .replace(/(X\[\w+\]) -= ([^;]*);/g, (all, target, value) =>
      random.pick(all, `${target} = std::max(${target}, std::abs(${value}));`, `std::swap(${target}, s);`),
    )
    .replace(/\bmem(set|move)\(/g, "std::mem$1(");
  return matrix.isCalled ? statements.replace(element, "$1($2, $3)") : statements;
}

/** The loops go into `run`, a function or a member function, and `kernel` makes its objects. */
export function asCpp(random: Random, source: string, hasNegativeSubscripts: boolean): string {
  const [, list, body] = /void kernel\(([^{]*)\) \{(.*)\}\s*$/s.exec(source) ?? [];
  const matrix = random.pick(...views, ...(hasNegativeSubscripts ? [] : [...containers, containers[0]]));
  const statements = asCppStatements(random, body, matrix);
  const isMember = random.oneIn(3);
  const others = list.split(", ").filter((parameter) => !/\b[AB]\[/.test(parameter));
  const names = others.map((parameter) => /(\w+)(\[\])?$/.exec(parameter)?.[1]).join(", ");
  const definition = isMember
    ? `struct Solver { Grid &A, &B;\nvoid run(${others.join(", ")}) {${statements}} };`
    : `void run(Grid &A, Grid &B, ${others.join(", ")}) {${statements}}`;
  const second = random.oneIn(4) ? "(n > 3 ? first : second)" : "second";
  return `${cppPrelude}${matrix.declaration}
${definition}
extern "C" void kernel(${list}) {
${matrix.load("first", "A")} ${matrix.load("second", "B")}
${isMember ? `Solver{first, ${second}}.run(${names});` : `run(first, ${second}, ${names});`}
${matrix.store?.("first", "A") ?? ""} ${matrix.store?.("second", "B") ?? ""}
}
`;
}
