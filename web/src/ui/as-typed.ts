/** For the `.value` of a field that reaches the state at each keystroke, in a tidied form. */

import { noChange } from "lit";
import { Directive, directive, type PropertyPart } from "lit/directive.js";

class AsTyped extends Directive {
  render(value: string, _tidy: (typed: string) => string): unknown {
    return value;
  }

  override update({ element }: PropertyPart, [value, tidy]: Parameters<this["render"]>): unknown {
    const field = element as HTMLInputElement;
    if (tidy(field.value) !== value) field.value = value;
    return noChange;
  }
}

/** Leaves the field's text alone for as long as `tidy` makes `value` of it. */
export const asTyped = directive(AsTyped);
