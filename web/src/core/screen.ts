/** How the plot stands on this screen. It is no part of the state, but an export follows it. */

import type { Blocks } from "../../../wasm_bindings/src/index.ts";

export interface Screen {
  /** Set while tiles at real sizes stand in for the points after the steps. */
  readonly blocks?: Blocks;
  /** There is room for only one order. */
  readonly narrow: boolean;
  /** How far a solid plot is turned, in radians. */
  readonly yaw: number;
  readonly pitch: number;
}

/** From these angles no row of points lines up with the eye. */
export const firstTurn = { yaw: 0.47, pitch: 0.3 };

export const firstScreen: Screen = { narrow: false, ...firstTurn };
