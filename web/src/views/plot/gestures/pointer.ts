/** Turns an element's pointer events into hovers, taps, drags and pinches, for mouse, pen and touch alike. */

import type { Position } from "../geometry/tiles.ts";

/** Positions are relative to the element. */
export interface PointerActions {
  hover(at?: Position): void;
  tap(at: Position, coarse: boolean): void;
  /** `by` is the move since the last call. */
  drag(from: Position, at: Position, by: Position, shifted: boolean): void;
  release(cancelled: boolean): void;
  pinch(factor: number, centre: Position, by: Position): void;
}

/** A press that moves fewer pixels than this is a tap. */
const slack = 5;

export function positionIn(element: Element, { clientX, clientY }: MouseEvent): Position {
  const { left, top } = element.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

export function trackPointers(element: HTMLElement, actions: PointerActions): void {
  const down = new Map<number, Position>();
  let press: { from: Position; moved: boolean } | undefined;

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const at = positionIn(element, event);
    element.setPointerCapture(event.pointerId);
    down.set(event.pointerId, at);
    if (press?.moved) actions.release(true);
    press = down.size === 1 ? { from: at, moved: false } : undefined;
  });

  element.addEventListener("pointermove", (event) => {
    const at = positionIn(element, event);
    const last = down.get(event.pointerId);
    if (!last) {
      if (event.pointerType !== "touch") actions.hover(at);
      return;
    }
    if (press && !press.moved && Math.hypot(at.x - last.x, at.y - last.y) < slack) return;
    down.set(event.pointerId, at);
    const by = { x: at.x - last.x, y: at.y - last.y };
    const other = [...down.values()].find((position) => position !== at);
    if (other) {
      const span = (from: Position) => Math.hypot(from.x - other.x, from.y - other.y) || 1;
      const centre = { x: (at.x + other.x) / 2, y: (at.y + other.y) / 2 };
      actions.pinch(span(at) / span(last), centre, { x: by.x / 2, y: by.y / 2 });
    } else if (press) {
      press.moved = true;
      actions.drag(press.from, at, by, event.shiftKey);
    }
  });

  const finish = (event: PointerEvent) => {
    if (!down.delete(event.pointerId) || !press) return;
    const cancelled = event.type === "pointercancel";
    if (press.moved) actions.release(cancelled);
    else if (!cancelled) actions.tap(press.from, event.pointerType === "touch");
    press = undefined;
  };
  element.addEventListener("pointerup", finish);
  element.addEventListener("pointercancel", finish);
  element.addEventListener("pointerleave", () => actions.hover());
}

export const arrowKeys: Record<string, Position | undefined> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
