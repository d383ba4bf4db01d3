/** The plot as a figure to keep: the orders, axes, slices and colours on show, without zoom or highlights. */

import type { Picture } from "../core/results.ts";
import type { State } from "../core/state.ts";
import { compose } from "./compose.ts";
import { sheetPng } from "./png.ts";
import { sheetSvg } from "./svg.ts";
import { sheetTikz } from "./tikz.ts";

export function figureSvg(picture: Picture, state: State): string {
  return sheetSvg(compose(picture, state));
}

export async function figurePng(picture: Picture, state: State): Promise<Blob> {
  return sheetPng(compose(picture, state));
}

export function figureTikz(picture: Picture, state: State): string {
  return sheetTikz(compose(picture, state));
}
