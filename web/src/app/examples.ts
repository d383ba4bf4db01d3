/** The gallery's examples, as states. */

import { type Example, examples } from "../../../examples/gallery.ts";
import { emptyState, type State } from "../core/state.ts";

export { examples };

const sources = import.meta.glob<string>(["../../../examples/gallery/*", "!**/index.json"], {
  query: "?raw",
  import: "default",
  eager: true,
});

export function stateOfExample({ title, file, steps, parameters, view = {} }: Example): State {
  return {
    ...emptyState,
    name: title,
    source: sources[`../../../examples/gallery/${file}`] ?? "",
    steps,
    parameters,
    view,
  };
}
