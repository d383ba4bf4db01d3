/** Paints a sheet on a canvas. Going through an SVG image would need a looser Content-Security-Policy. */

import { paintShapes } from "../views/plot/drawing/render-canvas.ts";
import { inkIn } from "../views/plot/drawing/shapes.ts";
import type { Sheet } from "./compose.ts";
import { typefaces } from "./svg.ts";

const scale = 3;

export async function sheetPng({ width, height, shapes, labels }: Sheet): Promise<Blob> {
  const canvas = Object.assign(document.createElement("canvas"), {
    width: width * scale,
    height: height * scale,
  });
  const context = canvas.getContext("2d");
  if (!context) throw new Error("This browser cannot draw a PNG. Export SVG instead.");
  const paper = inkIn("light", "surface");
  context.scale(scale, scale);
  context.fillStyle = paper;
  context.fillRect(0, 0, width, height);
  paintShapes(context, shapes, "light");
  context.setLineDash([]);
  Object.assign(context, { textBaseline: "middle", strokeStyle: paper, lineWidth: 5 });
  for (const { x, y, text, anchor, ink, size, bold, prose, halo } of labels) {
    context.font = `${bold ? "bold " : ""}${size}px ${prose ? typefaces.prose : typefaces.code}`;
    context.textAlign = anchor === "middle" ? "center" : anchor;
    context.fillStyle = inkIn("light", ink);
    if (halo) context.strokeText(text, x, y);
    context.fillText(text, x, y);
  }
  const blob = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, "image/png"));
  if (!blob) throw new Error("This browser could not encode the PNG. Export SVG instead.");
  return blob;
}
