/** The menu of a loop: the steps that apply to it, each marked legal or not. Choosing one adds it to the script. */

import { css, html, nothing, type PropertyValues } from "lit";
import {
  type Loop,
  type OffersResult,
  type Verdict,
  verdictTones,
  verdictWords,
} from "../../../wasm_bindings/src/index.ts";
import type { Session } from "../core/session.ts";
import { define, View } from "../core/view.ts";
import { prose } from "../ui/prose.ts";
import { Query, required } from "../ui/query.ts";
import { clamp } from "./plot/figure.ts";

type Offer = OffersResult["offers"][number] & { verdict: Verdict };

const signs: Record<Verdict, string> = { legal: "✓", rounding: "≈", unchecked: "?", illegal: "✕" };

/** An axis can stand for many loops. The schedule tree has a menu for each. */
const loopLimit = 4;

class LoopMenu extends View {
  static override styles = [
    View.styles,
    css`
      :host {
        position: fixed; inset: auto; width: min(340px, 100vw - 16px); max-height: min(420px, 100vh - 16px); margin: 0;
        padding: var(--space-1); overflow: auto; box-sizing: border-box; border: 1px solid var(--line);
        border-radius: var(--radius-l); background: var(--surface); box-shadow: var(--shadow);
      }
      [role="menu"] { outline: none; }
      p { padding: 6px var(--space-2) 4px; color: var(--muted); font-size: var(--text-xs); }
      p code { color: var(--text); font-weight: 600; }
      button { display: grid; grid-template-columns: 1fr auto; gap: 0 var(--space-2); width: 100%; border: 0; padding: 4px var(--space-2); font-weight: 400; text-align: left; outline-offset: -2px; }
      button:hover, button:focus { background: var(--accent-soft); }
      button small { grid-column: 1 / -1; color: var(--muted); font-size: var(--text-xs); }
      small code { font-size: 11px; }
    `,
  ];

  loops: Loop[] = [];
  anchor: HTMLElement | SVGElement | undefined;
  readonly #offers = new Query<Offer[][]>(this);

  protected override watched() {
    return [];
  }

  #items(): HTMLElement[] {
    return [...this.renderRoot.querySelectorAll<HTMLElement>("button")];
  }

  close(): void {
    if (this.matches(":focus-within")) this.anchor?.focus({ preventScroll: true });
    this.remove();
  }

  #onKeyDown(event: KeyboardEvent): void {
    const items = this.#items();
    const at = items.indexOf(event.target as HTMLElement);
    const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (event.key === "Escape" || event.key === "Tab") this.close();
    else if (next === undefined) return;
    else items.at(next % items.length)?.focus();
    event.preventDefault();
  }

  #item({ step, verdict, reason }: Offer) {
    const choose = () => {
      this.close();
      this.session.addStep(step);
    };
    return html`<button role="menuitem" tabindex="-1" @click=${choose}>
      <code>${step}</code> <span class="badge ${verdictTones[verdict]}">${signs[verdict]} ${verdictWords[verdict]}</span>
      ${reason ? html`<small>${prose(reason)}</small>` : nothing}
    </button>`;
  }

  protected override render() {
    const { input } = this.picture ?? {};
    if (!input) return nothing;
    const { value, problem } = this.#offers.answer(this.loops, async (signal) => {
      const offers: Offer[][] = [];
      for (const { id } of this.loops) {
        const result = await this.session.ask("offers", { ...input, loop: id }, signal);
        const verdict = required(result, result.verdict);
        offers.push(
          required(result, result.offers).map((offer) => ({
            ...offer,
            verdict: offer.legal ? verdict : "illegal",
          })),
        );
      }
      return offers;
    });
    const section = (
      loop: Loop,
      offers: Offer[],
    ) => html`<div role="group" aria-label="Loop ${loop.reference}">
      <p aria-hidden="true">Loop <code>${loop.reference}</code> ${loop.unchecked ? "is not checked for dependences" : loop.parallel ? "is parallel" : "carries a dependence"}</p>
      ${offers.map((offer) => this.#item(offer))}
    </div>`;
    const waiting = value?.flat().length === 0 ? "No step applies here." : (problem ?? "Checking each step…");
    return html`<div role="menu" tabindex="0" aria-label="Steps" @keydown=${this.#onKeyDown}>
      ${value?.flat().length ? this.loops.map((loop, k) => section(loop, value[k])) : html`<p role="menuitem" aria-disabled="true">${prose(waiting)}</p>`}
    </div>`;
  }

  protected override updated(_changed: PropertyValues): void {
    const box = this.anchor?.getBoundingClientRect() ?? new DOMRect();
    this.style.left = `${clamp(box.left, 8, innerWidth - this.offsetWidth - 8)}px`;
    this.style.top = `${clamp(box.bottom + 4, 8, innerHeight - this.offsetHeight - 8)}px`;
    (this.#items()[0] ?? this.renderRoot.querySelector("div"))?.focus({ preventScroll: true });
  }
}

define("pp-loop-menu", LoopMenu);

/** `loops` are of the current picture's order after the steps. */
export function openLoopMenu(session: Session, loops: Loop[], anchor: HTMLElement | SVGElement): void {
  const menu = document.createElement("pp-loop-menu") as LoopMenu;
  Object.assign(menu, { session, anchor, loops: loops.slice(0, loopLimit), popover: "auto" });
  menu.addEventListener("toggle", () => menu.matches(":popover-open") || menu.close());
  anchor.getRootNode().appendChild(menu);
  menu.showPopover();
}
