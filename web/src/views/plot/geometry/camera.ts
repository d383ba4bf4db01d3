/** Pan and zoom: a scene's pixel p is shown at `p * zoom + (x, y)`. The scene never leaves the viewport. */

import { clamp } from "../figure.ts";
import type { Scene } from "./scene.ts";
import type { Position } from "./tiles.ts";

export interface Camera extends Position {
  zoom: number;
}

export const wholeView: Camera = { x: 0, y: 0, zoom: 1 };

export function toScreen({ x, y, zoom }: Camera, at: Position): Position {
  return { x: at.x * zoom + x, y: at.y * zoom + y };
}

export function toScene({ x, y, zoom }: Camera, at: Position): Position {
  return { x: (at.x - x) / zoom, y: (at.y - y) / zoom };
}

export function panned(camera: Camera, { width, height }: Scene, dx: number, dy: number): Camera {
  const within = (offset: number, room: number) => clamp(offset, room * (0.6 - camera.zoom), room * 0.4);
  return { zoom: camera.zoom, x: within(camera.x + dx, width), y: within(camera.y + dy, height) };
}

/** What is under `centre` stays there. */
export function zoomed(camera: Camera, scene: Scene, factor: number, centre: Position): Camera {
  const zoom = clamp(camera.zoom * factor, 1, Math.max(3, 90 / scene.unit));
  if (zoom === 1) return wholeView;
  const fixed = toScene(camera, centre);
  return panned({ zoom, x: centre.x - fixed.x * zoom, y: centre.y - fixed.y * zoom }, scene, 0, 0);
}

/** Pans just far enough to bring a position into view. */
export function revealing(camera: Camera, scene: Scene, at: Position): Camera {
  if (camera === wholeView) return camera;
  const { x, y } = toScreen(camera, at);
  return panned(camera, scene, clamp(x, 56, scene.width - 24) - x, clamp(y, 44, scene.height - 24) - y);
}
