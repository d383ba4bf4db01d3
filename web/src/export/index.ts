/** The plot as a figure to keep: the orders, axes, slices, turn and colours on show, without zoom or highlights. */

import type { Picture } from "../core/results.ts";
import { firstScreen } from "../core/screen.ts";
import type { State } from "../core/state.ts";
import { compose } from "./compose.ts";
import { sheetPng } from "./png.ts";
import { sheetSvg } from "./svg.ts";
import { sheetTikz } from "./tikz.ts";

export function figureSvg(picture: Picture, state: State, screen = firstScreen): string {
  return sheetSvg(compose(picture, state, screen));
}

export async function figurePng(picture: Picture, state: State, screen = firstScreen): Promise<Blob> {
  return sheetPng(compose(picture, state, screen));
}

export function figureTikz(picture: Picture, state: State, screen = firstScreen): string {
  return sheetTikz(compose(picture, state, screen));
}
