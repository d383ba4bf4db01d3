/** Paints shapes on a canvas, for plots too large for SVG to redraw at every frame. */

import type { Theme } from "../../core/palette.ts";
import { inkIn, type Pen, type Shape } from "./shapes.ts";

export function paintShapes(context: CanvasRenderingContext2D, shapes: readonly Shape[], theme: Theme): void {
  const pen: Pen = {
    moveTo: (x, y) => context.moveTo(x, y),
    lineTo: (x, y) => context.lineTo(x, y),
    quadraticCurveTo: (controlX, controlY, x, y) => context.quadraticCurveTo(controlX, controlY, x, y),
    closePath: () => context.closePath(),
    circle: (x, y, radius) => context.arc(x, y, radius, 0, 2 * Math.PI),
  };
  context.lineCap = "round";
  context.lineJoin = "round";
  for (const shape of shapes) {
    context.globalAlpha = shape.opacity ?? 1;
    if (shape.fill) context.fillStyle = inkIn(theme, shape.fill);
    if (shape.stroke) context.strokeStyle = inkIn(theme, shape.stroke);
    context.lineWidth = shape.width ?? 1;
    context.setLineDash([...(shape.dash ?? [])]);
    if (shape.specks) {
      const half = shape.specks.radius * 0.9;
      for (const { x, y } of shape.specks.centres) context.fillRect(x - half, y - half, 2 * half, 2 * half);
      continue;
    }
    // One path for each mark: rasterizers take longer over one path of thousands of parts.
    for (let index = 0; index < shape.count; index++) {
      context.beginPath();
      shape.trace(pen, index);
      if (shape.fill) context.fill();
      if (shape.stroke) context.stroke();
    }
  }
  context.globalAlpha = 1;
}
