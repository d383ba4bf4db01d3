/** Reads the model that Polly prints, and enumerates it by brute force, without isl. */

export type Values = Record<string, number>;

export interface PollyStatement {
  /** The text of its `store` instructions. */
  stores: string[];
  domain: string;
  accesses: { writes: boolean; certain: boolean; relation: string }[];
}

export interface PollyModel {
  statements: PollyStatement[];
  /** By array: the length of each dimension but the outermost, as isl functions. */
  rows: Record<string, string[]>;
}

export function readPollyModel(printed: string): PollyModel {
  const rows: PollyModel["rows"] = {};
  for (const bounds of printed.matchAll(/Bounds as pw_affs\) \{\n([\s\S]*?)\n {4}\}/g)) {
    for (const [, name, extents] of bounds[1].matchAll(/MemRef_(\w+)(.*);/g))
      rows[name] = [...extents.matchAll(/\[\] -> \[(.*?)\]/g)].map((match) => match[1]);
  }
  const statements = printed
    .split("Domain :=")
    .slice(1)
    .map((text) => ({
      stores: [...text.matchAll(/^ +(store .*)$/gm)].map((match) => match[1]),
      domain: /\{ (.*) \}/.exec(text)?.[1] ?? "",
      accesses: [...text.matchAll(/(Read|MustWrite|MayWrite)Access :=.*Scalar: 0\]\n.*\{ (.*) \}/g)].map(
        ([, kind, relation]) => ({ writes: kind !== "Read", certain: kind !== "MayWrite", relation }),
      ),
    }));
  return { statements, rows };
}

const compiled = new Map<string, (values: Values) => number>();

/** An affine expression or a condition without quantifiers, in isl notation. */
export function evaluate(text: string, values: Values): number {
  let compute = compiled.get(text);
  if (!compute) {
    const chainsSplit = (clause: string) => clause.replace(/([<>]=?)([^<>=]+)(?=[<>])/g, "$1$2 && $2");
    const script = text
      .replace(/\b(\d+)(?=[A-Za-z(])/g, "$1*")
      .replace(/(\([^()]*\)) mod (\d+)/g, "(($1 % $2 + $2) % $2)")
      .split(/( and | or )/)
      .map((part) => ({ " and ": "&&", " or ": "||" })[part] ?? chainsSplit(part.replace(" = ", " == ")))
      .join(" ")
      .replace(/[A-Za-z_]\w*/g, (name) => ({ floor: "Math.floor", false: "0" })[name] ?? `get("${name}")`);
    const body = new Function("get", `return ${script}`);
    compute = (known) =>
      Number(
        body((name: string) => {
          if (!(name in known)) throw new Error(`No value for ${name} in ${text}`);
          return known[name];
        }),
      );
    compiled.set(text, compute);
  }
  return compute(values);
}

/** The pieces of `S[i0, 0] -> A[i0 + 1] : …; …` that hold the point, each with its variables' values. */
function piecesHolding(text: string, point: number[], parameters: Values) {
  return text.split("; ").flatMap((piece) => {
    const [tuples, condition] = piece.split(" : ");
    const [source, target] = [...tuples.matchAll(/(\w+)\[(.*?)\]/g)];
    const coordinates = source[2].split(", ");
    const values = { ...parameters };
    point.forEach((value, k) => {
      values[`i${k}`] = value;
      if (/^[A-Za-z]\w*$/.test(coordinates[k])) values[coordinates[k]] ??= value;
    });
    const fits = point.every((value, k) => evaluate(coordinates[k], values) === value);
    return fits && (!condition || evaluate(condition, values)) ? [{ target, values }] : [];
  });
}

/** Polly's iterators count from 0. None may reach `limit`. */
export function instancesOf(statement: PollyStatement, parameters: Values, limit: number): number[][] {
  const depth = /\[(.+?)\]/.exec(statement.domain.split(" : ")[0])?.[1].split(", ").length ?? 0;
  let points: number[][] = [[]];
  for (let k = 0; k < depth; k++)
    points = points.flatMap((point) => Array.from({ length: limit }, (_, value) => [...point, value]));
  return points.filter((point) => piecesHolding(statement.domain, point, parameters).length > 0);
}

export function elementOf(relation: string, point: number[], parameters: Values) {
  const [{ target, values }] = piecesHolding(relation, point, parameters);
  return {
    array: target[1].replace("MemRef_", ""),
    subscripts: target[2].split(", ").map((subscript) => evaluate(subscript, values)),
  };
}
