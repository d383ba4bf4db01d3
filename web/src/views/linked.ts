/** Makes an element of any view stand for a target: pointing at it lights up the target's counterparts. */

import { nothing } from "lit";
import { Directive, directive, type ElementPart } from "lit/directive.js";
import type { Target } from "../core/highlights.ts";
import type { Session } from "../core/session.ts";

class Linked extends Directive {
  #link: { session: Session; target: Target } | undefined;

  render(_session: Session, _target: Target) {
    return nothing;
  }

  override update({ element }: ElementPart, [session, target]: [Session, Target]) {
    if (!this.#link) {
      // The innermost linked element wins.
      const enter = (event: Event) => {
        event.stopPropagation();
        this.#link?.session.hover(this.#link.target);
      };
      for (const type of ["pointerover", "focusin"]) element.addEventListener(type, enter);
      for (const type of ["pointerleave", "focusout"])
        element.addEventListener(type, () => this.#link?.session.hover());
    }
    this.#link = { session, target };
    return nothing;
  }
}

/** `<tr ${linked(session, { kind: "dependence", index })}>`. */
export const linked = directive(Linked);

export function isSelected(session: Session, target: Target): boolean {
  return JSON.stringify(session.selection.value) === JSON.stringify(target);
}
