/** Paints shapes on a canvas, for plots too large for SVG to redraw at every frame. */

import type { Theme } from "../../../core/palette.ts";
import { inkIn, type Pen, type Shape } from "./shapes.ts";

/** One buffer serves all panes, and only grows. */
let layer: { context: CanvasRenderingContext2D; image: ImageData } | undefined;

function clearLayer(width: number, height: number) {
  if (!layer || layer.image.width < width || layer.image.height < height) {
    const image = new ImageData(
      Math.max(width, layer?.image.width ?? 1),
      Math.max(height, layer?.image.height ?? 1),
    );
    const canvas = Object.assign(document.createElement("canvas"), {
      width: image.width,
      height: image.height,
    });
    layer = { context: canvas.getContext("2d") as CanvasRenderingContext2D, image };
  }
  layer.image.data.fill(0, 0, 4 * layer.image.width * height);
  return layer;
}

/** Writes tiny squares straight into pixels, each by how much of it they cover: far faster than a call for each. */
function paintSpecks(target: CanvasRenderingContext2D, shapes: readonly Shape[], theme: Theme): void {
  const { width, height } = target.canvas;
  if (width === 0 || height === 0) return;
  const scale = target.getTransform().a;
  const { context, image } = clearLayer(width, height);
  const { data, width: stride } = image;
  for (const { specks, fill = "text", opacity = 1 } of shapes) {
    const rgb = Number.parseInt(inkIn(theme, fill).slice(1), 16);
    const half = (specks?.radius ?? 0) * 0.9 * scale;
    for (const centre of specks?.centres ?? []) {
      const left = Math.max(0, centre.x * scale - half);
      const right = Math.min(width, centre.x * scale + half);
      const top = Math.max(0, centre.y * scale - half);
      const bottom = Math.min(height, centre.y * scale + half);
      for (let y = Math.floor(top); y < bottom; y++) {
        const alpha = 255 * opacity * (Math.min(y + 1, bottom) - Math.max(y, top));
        for (let x = Math.floor(left); x < right; x++) {
          const at = 4 * (y * stride + x);
          data[at] = rgb >> 16;
          data[at + 1] = (rgb >> 8) & 255;
          data[at + 2] = rgb & 255;
          data[at + 3] += alpha * (Math.min(x + 1, right) - Math.max(x, left));
        }
      }
    }
  }
  context.putImageData(image, 0, 0, 0, 0, width, height);
  target.globalAlpha = 1;
  target.drawImage(context.canvas, 0, 0, width, height, 0, 0, width / scale, height / scale);
}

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
  const specks = shapes.filter((shape) => shape.specks);
  for (const shape of shapes) {
    if (shape === specks[0]) paintSpecks(context, specks, theme);
    if (shape.specks) continue;
    context.globalAlpha = shape.opacity ?? 1;
    if (shape.fill) context.fillStyle = inkIn(theme, shape.fill);
    if (shape.stroke) context.strokeStyle = inkIn(theme, shape.stroke);
    context.lineWidth = shape.width ?? 1;
    context.setLineDash([...(shape.dash ?? [])]);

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
