/** `<poly-play>`: attributes and properties go into a session of its own, and events come out. */

import { css, html, LitElement } from "lit";
import { type AnalyzeResult, textOf } from "../../../wasm_bindings/src/index.ts";
import { changed } from "../core/anchor.ts";
import { messageOf } from "../core/diagnostics.ts";
import { ask } from "../core/engine.ts";
import { Session } from "../core/session.ts";
import { emptyState, type State } from "../core/state.ts";
import { readState } from "../core/stored.ts";
import { announceThemeChange, tokens } from "../core/theme.ts";
import { integer, read, recordOf, text } from "../core/validation.ts";
import { define } from "../core/view.ts";
import { allPanels, panelNamed } from "../panels/registry.ts";
import { dedent, defaultPanelsOf, readAttribute, stateAttributes, wordsOf } from "./attributes.ts";
import "./widget-body.ts";

/** A script may set these before the element is defined. */
const scriptable = ["state", "source", "steps", "parameters", "panels", "readOnly", "theme", "src"] as const;

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

export class PolyPlay extends LitElement {
  static override styles = [
    tokens,
    css`
      :host { display: block; }
      :host([hidden]) { display: none; }
      .frame {
        all: initial;
        display: flex;
        box-sizing: border-box;
        height: 100%;
        overflow: auto;
        border: 1px solid var(--line);
        border-radius: var(--poly-play-radius, var(--radius-l));
        background: var(--surface);
        color-scheme: inherit;
        visibility: inherit;
      }
      .waiting { min-height: 420px; }
      pp-widget-body { flex: 1; }
    `,
  ];

  static override get observedAttributes(): string[] {
    // biome-ignore lint/complexity/noThisInStatic: Lit prepares the class that this getter is read from.
    return [...super.observedAttributes, ...stateAttributes, "src", "panels", "readonly", "theme"];
  }

  readonly #session = new Session(emptyState, ask);
  readonly #problems = new Map<string, string>();
  readonly #nearby = new IntersectionObserver(
    (entries) => entries.some((entry) => entry.isIntersecting) && void this.#start(),
    { rootMargin: "200px" },
  );
  readonly #content = new MutationObserver(() => this.#readContent());
  #lastContent = "";
  #started = false;
  #fetching = false;

  constructor() {
    super();
    const { store, results } = this.#session;
    store.subscribe(() => store.cause === "edit" && this.#emit("polyplay-change", store.value));
    results.subscribe(() => {
      const { busy, failure } = results.value;
      if (!busy && !failure && this.result) this.#emit("polyplay-result", this.result);
    });
  }

  get state(): State {
    return this.#session.store.value;
  }

  set state(state: State) {
    this.#reset(readState(state));
  }

  get source(): string {
    return this.state.source;
  }

  set source(source: string) {
    this.#assign({ source: read(text, source, "source") });
  }

  get steps(): string {
    return this.state.steps;
  }

  set steps(steps: string) {
    this.#assign({ steps: read(text, steps, "steps") });
  }

  get parameters(): State["parameters"] {
    return this.state.parameters;
  }

  set parameters(parameters: State["parameters"]) {
    this.#assign({ parameters: read(recordOf(integer), parameters, "parameters") });
  }

  get panels(): readonly string[] {
    const list = this.getAttribute("panels");
    const named = [...new Set(wordsOf(list ?? ""))];
    return named.length > 0 ? named : defaultPanelsOf(this.state);
  }

  set panels(panels: readonly string[] | string) {
    this.setAttribute("panels", [panels].flat().join(" "));
  }

  get readOnly(): boolean {
    return this.hasAttribute("readonly");
  }

  set readOnly(readOnly: boolean) {
    this.toggleAttribute("readonly", Boolean(readOnly));
  }

  get theme(): string {
    return this.getAttribute("theme") ?? "auto";
  }

  set theme(theme: string) {
    this.setAttribute("theme", theme);
  }

  get src(): string {
    return this.getAttribute("src") ?? "";
  }

  set src(src: string) {
    this.setAttribute("src", src);
  }

  /** The newest analysis. `code` is the generated nest, if the steps are legal. */
  get result(): (AnalyzeResult & { code?: string }) | undefined {
    const { latest, code } = this.#session.results.value;
    const lines = code && code.input === latest?.input ? code.lines : undefined;
    return latest && { ...latest.analysis, code: lines?.map((line) => `${line.text}\n`).join("") };
  }

  override attributeChangedCallback(name: string, _old: string | null, value: string | null): void {
    this.#problems.delete(name);
    if (name === "readonly") this.#lock();
    else if (name === "theme") announceThemeChange();
    else if (name === "src" && this.#started) void this.#fetchSource();
    else if (stateAttributes.includes(name)) {
      try {
        this.#assign(readAttribute(name, value));
      } catch (error) {
        this.#problems.set(name, messageOf(error));
      }
    }
    this.requestUpdate();
  }

  override connectedCallback(): void {
    super.connectedCallback();
    if (!this.source) this.#readContent();
    for (const key of scriptable.filter((each) => Object.hasOwn(this, each))) {
      const value = this[key];
      Reflect.deleteProperty(this, key);
      Reflect.set(this, key, value);
    }
    this.#content.observe(this, { childList: true, characterData: true, subtree: true });
    if (!this.#started) this.#nearby.observe(this);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#content.disconnect();
    this.#nearby.disconnect();
  }

  #emit(type: string, detail: unknown): void {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }

  /** What the page sets is where the reader's undo stops. */
  #reset(state: State): void {
    const keys = Object.keys({ ...state, ...this.state }) as (keyof State)[];
    if (!keys.every((key) => same(state[key], this.state[key]))) this.#session.store.reset(state);
  }

  /** New steps or options from the page are for the region that the options number. */
  #assign(change: Partial<State>): void {
    const { steps, options } = { ...this.state, ...change };
    const retargets = !same([steps, options], [this.state.steps, this.state.options]);
    this.#reset(changed(this.state, { ...change, ...(retargets && { anchor: undefined }) }));
  }

  /** A program that is on its way would replace whatever the reader had typed meanwhile. */
  #lock(): void {
    this.#session.readOnly.value = this.readOnly || this.#fetching;
  }

  #readContent(): void {
    const content = dedent(this.textContent ?? "");
    // `i<n` opens a tag, which swallows the rest of the line.
    const swallowed = this.querySelector(":not(script, pre, code, span, div, p, br)") !== null;
    if (swallowed)
      this.#problems.set("content", "Part of the program was read as HTML. Write `<` as `&lt;`.");
    else this.#problems.delete("content");
    if (content !== this.#lastContent && !this.src) this.source = content;
    this.#lastContent = content;
    this.requestUpdate();
  }

  async #start(): Promise<void> {
    this.#nearby.disconnect();
    this.#started = true;
    this.requestUpdate();
    if (this.src) await this.#fetchSource();
    else this.#session.start();
  }

  async #fetchSource(): Promise<void> {
    const { src } = this;
    this.#fetching = true;
    this.#lock();
    try {
      const response = src ? await fetch(src) : new Response(this.#lastContent);
      if (!response.ok) throw new Error(`The server answered ${response.status}.`);
      const source = await textOf(response);
      if (src !== this.src) return;
      this.source = source;
      this.#session.start();
    } catch (error) {
      if (src === this.src) this.#problems.set("src", `\`${src}\` could not be loaded. ${messageOf(error)}`);
      this.requestUpdate();
    }
    if (src === this.src) this.#fetching = false;
    this.#lock();
  }

  override render() {
    if (!this.#started) return html`<div class="frame waiting"></div>`;
    const known = allPanels.map(({ id }) => id).join(", ");
    const unknown = this.panels
      .filter((id) => !panelNamed(id))
      .map((id) => `There is no panel \`${id}\`. There are ${known}.`);
    return html`<div class="frame" role="group" aria-label=${this.state.name || "polyplay"}>
      <pp-widget-body .session=${this.#session} .panels=${this.panels.flatMap((id) => panelNamed(id) ?? [])}
        .problems=${[...this.#problems.values(), ...unknown]}></pp-widget-body>
    </div>`;
  }
}

define("poly-play", PolyPlay);
