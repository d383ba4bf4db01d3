/** Lists a region's sets and maps by topic, each with a title and with what it stands for in the other views. */

import type { Order } from "../../../../wasm_bindings/src/index.ts";
import type { Target } from "../../core/highlights.ts";
import type { Picture } from "../../core/results.ts";
import { piecesOf } from "../notation.ts";
import { counted } from "../plot/figure.ts";
import { hasSteps } from "../plot/options.ts";

export const topics = ["domains", "accesses", "schedules", "dependences", "context"] as const;
export type Topic = (typeof topics)[number];

export interface MathObject {
  title: string;
  remark: string;
  /** In isl notation. */
  text: string;
  /** A map as a person writes it, without its constraints. */
  formula?: string;
  target?: Target;
}

export const explanations: Record<Topic, string> = {
  domains: "A statement runs once for each integer point of its domain.",
  accesses: "An access maps each instance of a statement to the element that it touches.",
  schedules:
    "In 2d+1 form, a place among siblings alternates with a loop's value. Instances run in dictionary order of their times.",
  dependences: "A dependence maps an instance to later ones that must stay later.",
  context: "The model holds for the parameter values that are known and assumed, and not invalid.",
};

/** The pieces of a union that start from one statement, as an object of their own. */
function partFor(union: string, name: string): string | undefined {
  const pieces = piecesOf(union).filter((piece) => piece.startsWith(`${name}[`));
  return pieces.length > 0 ? `${union.slice(0, union.indexOf("{"))}{ ${pieces.join("; ")} }` : undefined;
}

/** Undefined unless the map is one piece whose range is spelt out, so that nothing is lost by the short form. */
function formulaOf(map: string, spell = (formula: string) => formula): string | undefined {
  const formulas = piecesOf(map).map((piece) => spell(piece.split(" : ")[0]));
  return formulas.length === 1 && !/\bo\d+\b/.test(formulas[0]) ? formulas[0] : undefined;
}

/** isl names a coordinate `o3` where it has no affine formula for it, as for a tile. Its loop has a name. */
function timeOf({ loops }: Order, name: string, schedule: string): string | undefined {
  const spell = (unnamed: string, place: string) => {
    const around = loops.filter(
      ({ depth, statements }) => 2 * depth + 1 === Number(place) && statements.includes(name),
    );
    const [loop] = around;
    if (around.length !== 1 || typeof loop.tile?.size === "string") return unnamed;
    return loop.descending ? `-${loop.name}` : loop.name;
  };
  return formulaOf(schedule, (formula) => formula.replace(/\bo(\d+)\b/g, spell));
}

export function objectsOf(picture: Picture, topic: Topic): MathObject[] {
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
          return {
            title: name,
            remark,
            text: relation,
            formula: formulaOf(relation),
            target: statement(name),
          };
        }),
      );
    case "schedules": {
      const orders = hasSteps(picture) ? { before: region.original, after: region } : { "": region };
      return region.statements.flatMap(({ name }) =>
        Object.entries(orders).flatMap(([remark, order]) => {
          const text = partFor(order.schedule, name);
          return text
            ? { title: name, remark, text, formula: timeOf(order, name, text), target: statement(name) }
            : [];
        }),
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
