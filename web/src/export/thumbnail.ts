/** A plot as a small SVG without text, in the colours of the page around it. It needs no DOM. */

import type { Plot, Region } from "../../../wasm_bindings/src/index.ts";
import { emptyState } from "../core/state.ts";
import { draw } from "../views/plot/drawing/draw.ts";
import { inkInPage } from "../views/plot/drawing/shapes.ts";
import { sceneOf } from "../views/plot/geometry/scene.ts";
import { spaceOf } from "../views/plot/geometry/space.ts";
import { tileLevelsOf } from "../views/plot/geometry/tiles.ts";
import { plotOptionsOf } from "../views/plot/options.ts";
import { pathElements } from "./svg.ts";

const size = { width: 168, height: 140 };

/** Shows the order after the steps. Tiles say more than arrows do at this size. */
export function thumbnailSvg(region: Region, plot: Plot, view = emptyState.view): string {
  const figure = { region, plot };
  const tiled = tileLevelsOf(figure).length > 0;
  const options = {
    ...plotOptionsOf({ ...emptyState, view }, region),
    dimensions: 2,
    arrows: !tiled,
  } as const;
  const scene = sceneOf(spaceOf(figure, "after", options), size, { bare: true, largestUnit: 24 });
  const { shapes } = draw(scene, {
    options: { ...options, arrows: options.arrows && scene.unit >= 13 },
    theme: "light",
    bare: true,
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${size.width} ${size.height}" aria-hidden="true">${pathElements(shapes, inkInPage)}</svg>`;
}
