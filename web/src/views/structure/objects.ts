/** Lists a region's sets and maps by topic, each with a title and with what it stands for in the other views. */

import type { Count, Order, Region } from "../../../../wasm_bindings/src/index.ts";
import type { Target } from "../../core/highlights.ts";
import type { Picture } from "../../core/results.ts";
import { counted } from "../plot/figure.ts";
import { hasSteps } from "../plot/options.ts";

export const topics = ["domains", "accesses", "schedules", "dependences", "context", "counts"] as const;
export type Topic = (typeof topics)[number];

export interface MathObject {
  title: string;
  remark: string;
  /** In isl notation, which cannot hold a schedule with a run-time tile size. */
  text?: string;
  /** A schedule as a person writes it, without its constraints. */
  formulas?: string[];
  target?: Target;
}

export const explanations: Record<Topic, string> = {
  domains: "A statement runs once for each integer point of its domain.",
  accesses: "An access maps each instance of a statement to the element that it touches.",
  schedules:
    "In 2d+1 form, a place among siblings alternates with a loop's value. Instances run in dictionary order of their times.",
  dependences: "A dependence maps an instance to later ones that must stay later.",
  context: "The model holds for the parameter values that are known and assumed, and not invalid.",
  counts: "Each formula is exact. Outside its cases the count is 0.",
};

export function objectsOf(picture: Picture, topic: Exclude<Topic, "counts">): MathObject[] {
  const { region, plot } = picture;
  const statement = (name: string): Target => ({ kind: "statement", name });
  switch (topic) {
    case "domains": {
      const values = Object.entries(plot?.parameters ?? {}).filter(([name]) =>
        region.parameters.includes(name),
      );
      const at =
        values.length > 0 ? ` at ${values.map(([name, value]) => `${name} = ${value}`).join(", ")}` : "";
      return region.statements.map(({ name, domain }, index) => {
        const count = plot?.counts[index];
        const remark =
          count === undefined
            ? ""
            : `${count === null ? "too many points to count" : counted(count, "point")}${at}`;
        return { title: name, remark, text: domain, target: statement(name) };
      });
    }
    case "accesses":
      return region.statements.flatMap(({ name, accesses }) =>
        accesses.map(({ kind, array, relation }) => {
          const remark = `${{ read: "reads", write: "writes", mayWrite: "may write" }[kind]} ${array}`;
          return { title: name, remark, text: relation, target: statement(name) };
        }),
      );
    case "schedules": {
      const orders: Record<string, Order> = hasSteps(picture)
        ? { before: region.original, after: region }
        : { "": region };
      return region.statements.flatMap(({ name }) =>
        Object.entries(orders).flatMap(([remark, { times }]) =>
          times
            .filter((time) => time.statement === name)
            .map(({ relation, formulas }) => ({
              title: name,
              remark,
              text: relation,
              formulas,
              target: statement(name),
            })),
        ),
      );
    }
    case "dependences":
      return region.dependences.map(({ source, sink, kind, array, relation, violated }, index) => ({
        title: `${source} → ${sink}`,
        remark: `${kind} on ${array}${violated ? ", violated" : ""}`,
        text: relation,
        target: { kind: "dependence", index },
      }));
    case "context":
      return [
        { title: "Known", remark: "from types, and what you vouch for", text: region.context },
        { title: "Assumed", remark: "tested at run time", text: region.assumed },
        { title: "Invalid", remark: "the original code runs", text: region.invalid },
      ];
  }
}

export interface Counted extends Pick<MathObject, "title" | "remark" | "target"> {
  count?: Count;
}

/** `region` was analysed with `counts`. */
export function countsOf({ statements, operations, arrays }: Region): Counted[] {
  return [
    ...statements.map(
      ({ name, count }): Counted => ({
        title: name,
        remark: "instances",
        count,
        target: { kind: "statement", name },
      }),
    ),
    ...(operations ? [{ title: "+ − × ÷", remark: "floating-point operations", count: operations }] : []),
    ...arrays.flatMap(({ name, footprint }): Counted[] =>
      footprint
        ? [{ title: name, remark: "elements touched", count: footprint, target: { kind: "array", name } }]
        : [],
    ),
  ];
}
