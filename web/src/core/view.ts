/** The base of every panel: a Lit element that draws one session, and fails alone. */

import { type CSSResultGroup, LitElement, type PropertyDeclarations, type PropertyValues } from "lit";
import { controls } from "./controls.ts";
import type { Highlight } from "./highlights.ts";
import type { Picture } from "./results.ts";
import type { Session } from "./session.ts";
import type { State } from "./state.ts";

/** A signal, or the store. */
export interface Watchable {
  subscribe(listener: () => void): () => void;
}

export abstract class View extends LitElement {
  static override properties: PropertyDeclarations = { session: { attribute: false } };
  static override styles: CSSResultGroup = controls;

  /** Set before the element is attached. */
  declare session: Session;
  #subscriptions: (() => void)[] = [];

  protected get state(): State {
    return this.session.store.value;
  }

  protected get picture(): Picture | undefined {
    return this.session.results.value.picture;
  }

  protected get highlight(): Highlight {
    return this.session.highlight.value;
  }

  /** What redraws the view. Override it to follow more (the playhead) or less. */
  protected watched(): Watchable[] {
    const { store, results, highlight, readOnly } = this.session;
    return [store, results, highlight, readOnly];
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#subscriptions = this.watched().map((signal) => signal.subscribe(() => this.requestUpdate()));
    this.requestUpdate();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    for (const unsubscribe of this.#subscriptions) unsubscribe();
  }

  /** An error while drawing goes to the frame around the view, as a `view-error` event. */
  protected override performUpdate(): void {
    try {
      super.performUpdate();
    } catch (error) {
      console.error(error);
      this.dispatchEvent(new CustomEvent("view-error", { detail: error, bubbles: true, composed: true }));
    }
  }

  protected override shouldUpdate(_changed: PropertyValues): boolean {
    return this.isConnected;
  }
}

/** Defines an element once, even where a page loads the widget's script twice. */
export function define(tag: string, element: CustomElementConstructor): void {
  if (!customElements.get(tag)) customElements.define(tag, element);
}

/** A view that the playground shows as a tab, and that the widget's `panels` attribute can name. */
export interface Panel {
  readonly id: string;
  readonly title: string;
  readonly tag: string;
  /** It has work of its own to stop, so it stays in use while the input has an error. */
  readonly independent?: boolean;
  /** Defines the element, by a dynamic import. */
  readonly load: () => Promise<unknown>;
}

export function prefersReducedMotion(): boolean {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}
