/** The page: its header, the layout of its panels, and its dialogs. */

import { html, LitElement, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { controls } from "../core/controls.ts";
import { messageOf } from "../core/diagnostics.ts";
import { emptyState, viewOption } from "../core/state.ts";
import { announceThemeChange, themeOf, tokens } from "../core/theme.ts";
import { define } from "../core/view.ts";
import { allPanels, isTab, lessonPanel, panelNamed } from "../panels/registry.ts";
import { icon, iconButton, logo } from "../ui/icons.ts";
import { manualLink } from "../ui/manual.ts";
import { closeOnChoice, parts, placePopover } from "../ui/parts.ts";
import { prose } from "../ui/prose.ts";
import "../panels/stage.ts";
import "../panels/tabs.ts";
import { store, stored } from "../core/storage.ts";
import { exportAs, type Format, openFiles } from "./files.ts";
import { caption, welcome } from "./intro.ts";
import { layout } from "./layout.ts";
import { keepForOffline } from "./offline.ts";
import { clampShare, splitter } from "./splitter.ts";
import { Workspace } from "./workspace.ts";

const tabs = allPanels.filter(isTab);

const dialogs = {
  examples: { title: "Examples", load: () => import("./gallery.ts") },
  lessons: { title: "Lessons", load: () => import("./lesson-list.ts") },
  work: { title: "Your work", load: () => import("./draft-list.ts") },
  share: { title: "Share", load: () => import("./share.ts") },
};

const formats: [Format, string, string][] = [
  ["c", "Transformed code", "whole file"],
  ["json", "Program", "JSON"],
  ["svg", "Picture", "SVG"],
  ["png", "Picture", "PNG"],
  ["tex", "Picture", "TikZ"],
];

class Playground extends LitElement {
  static override properties = {
    dialog: { state: true },
    dropping: { state: true },
    welcomed: { state: true },
  };
  static override styles = [tokens, controls, parts, layout];

  declare dialog: keyof typeof dialogs | undefined;
  declare dropping: boolean;
  declare welcomed: boolean;
  readonly workspace = new Workspace();
  #ready = false;

  override connectedCallback(): void {
    super.connectedCallback();
    const { session, saving, notice } = this.workspace;
    const theme = stored("polyplay.theme");
    if (theme === "light" || theme === "dark") this.#setTheme(theme);
    this.welcomed = stored("polyplay.welcomed") !== null;
    for (const signal of [session.store, session.shown, saving, notice, this.workspace.caption]) {
      signal.subscribe(() => this.requestUpdate());
    }
    const unsubscribe = session.results.subscribe(() => {
      if (!session.results.value.latest) return;
      unsubscribe();
      void keepForOffline();
    });
    addEventListener("keydown", (event) => this.#onKey(event));
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, (e) => this.#onDrag(e));
    void this.#attempt(this.workspace.start()).then(() => {
      this.#ready = true;
      this.requestUpdate();
    });
  }

  async #attempt(work: Promise<unknown>): Promise<void> {
    await work.catch((error) => (this.workspace.notice.value = messageOf(error)));
  }

  #setTheme(theme: string): void {
    this.setAttribute("theme", theme);
    document.documentElement.style.colorScheme = theme;
    announceThemeChange();
  }

  #switchTheme(): void {
    const theme = themeOf(this) === "dark" ? "light" : "dark";
    this.#setTheme(theme);
    const system = matchMedia(`(prefers-color-scheme: ${theme})`).matches;
    store("polyplay.theme", system ? null : theme);
  }

  /** Text fields keep the browser's own undo, and the editors call the store themselves. */
  #onKey(event: KeyboardEvent): void {
    if (event.key === "Escape") this.workspace.session.shown.value.select();
    if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      void this.#attempt(exportAs(this.workspace.session, "document"));
    }
    const inText = (event.composedPath()[0] as Element).matches?.(
      "textarea, input:is([type=text], [type=search], [type=number])",
    );
    if (event.defaultPrevented || inText || this.dialog || !(event.ctrlKey || event.metaKey)) return;
    const key = event.key.toLowerCase();
    if (key !== "z" && key !== "y") return;
    event.preventDefault();
    this.workspace.session.store[key === "y" || event.shiftKey ? "redo" : "undo"]();
  }

  #onDrag(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    this.dropping = event.type === "dragover";
    if (event.type === "drop") void this.#attempt(openFiles(this.workspace, [...event.dataTransfer.files]));
  }

  #onFiles(event: Event): void {
    const input = event.target as HTMLInputElement;
    void this.#attempt(openFiles(this.workspace, [...(input.files ?? [])]));
    input.value = "";
  }

  async #show(dialog: keyof typeof dialogs): Promise<void> {
    this.workspace.save();
    try {
      await dialogs[dialog].load();
    } catch {
      this.workspace.notice.value = `“${dialogs[dialog].title}” could not be downloaded. Connect, then reload the page.`;
      return;
    }
    this.dialog = dialog;
    await this.updateComplete;
    this.renderRoot.querySelector("dialog")?.showModal();
  }

  #menu() {
    const { session } = this.workspace;
    const download = (format: Format) => () => this.#attempt(exportAs(session, format));
    return html`<div id="menu" class="menu" popover data-width="250" role="group" aria-label="File"
        @beforetoggle=${placePopover} @click=${closeOnChoice}>
      <button class="narrow" ?disabled=${!session.store.canUndo} @click=${() => session.store.undo()}>Undo</button>
      <button class="narrow" ?disabled=${!session.store.canRedo} @click=${() => session.store.redo()}>Redo</button>
      <button class="narrow" @click=${this.#switchTheme}>Switch the theme</button>
      <span class="narrow">${manualLink("tutorial", "Manual")}</span>
      <hr class="narrow" />
      <button @click=${() => this.workspace.openNew({ ...emptyState })}>New program</button>
      <button @click=${() => this.renderRoot.querySelector<HTMLElement>("[type=file]")?.click()}>Open a file…</button>
      <button @click=${() => this.#show("work")}>Your work…</button>
      <button @click=${download("document")}>Save the document <span class="muted">with steps</span></button>
      <button @click=${download("source")}>Save the program <span class="muted">text only</span></button>
      <hr />
      <h3>Export</h3>
      ${formats.map(([format, what, kind]) => html`<button @click=${download(format)}>${what} <span class="muted">${kind}</span></button>`)}
    </div>
    <input type="file" multiple hidden aria-label="Files to open" @change=${this.#onFiles} />`;
  }

  #header() {
    const { store: states } = this.workspace.session;
    const rename = (event: Event) =>
      states.update({ name: (event.target as HTMLInputElement).value }, "naming");
    return html`<header>
      <h1>${logo}<span>polyplay</span></h1>
      <nav>
        <button class="quiet" @click=${() => this.#show("examples")}>Examples</button>
        <button class="quiet" @click=${() => this.#show("lessons")}>Lessons</button>
        <span class="wide">${manualLink("tutorial", "Manual")}</span>
      </nav>
      <input type="text" class="name" aria-label="Name" placeholder="Untitled" .value=${states.value.name} @input=${rename} />
      <span class="spacer"></span>
      <span class="saved wide">${this.workspace.saving.value === "saved" ? "Saved in this browser" : ""}</span>
      <span class="wide">${iconButton("undo", "Undo", () => states.undo(), !states.canUndo)}</span>
      <span class="wide">${iconButton("redo", "Redo", () => states.redo(), !states.canRedo)}</span>
      <span class="wide">${iconButton("theme", "Switch the theme", () => this.#switchTheme())}</span>
      <button class="quiet" popovertarget="menu" aria-label="File">
        <span class="wide">File</span><span class="wide">${icon("chevron")}</span><span class="narrow">${icon("menu")}</span>
      </button>
      ${this.#menu()}
      <button class="primary share" @click=${() => this.#show("share")}>Share</button>
    </header>`;
  }

  #notices() {
    const { notice, saving } = this.workspace;
    return html`<div role="alert">
      ${
        notice.value &&
        html`<div class="note warn notice">
          <p class="spacer">${prose(notice.value)}</p>${iconButton("close", "Close the notice", () => (notice.value = undefined))}
        </div>`
      }
      ${
        saving.value === "refused"
          ? html`<p class="note warn notice">Your work is not saved, because this browser's storage is full or blocked.
              It lasts while this tab is open: copy a link from Share, or save the document from File.</p>`
          : ""
      }
    </div>`;
  }

  #intro() {
    const { session } = this.workspace;
    const { lesson, name, source } = session.store.value;
    if (lesson) return html`<pp-frame class="card" .session=${session} .panel=${lessonPanel}></pp-frame>`;
    const about = this.workspace.caption.value;
    if (!about) return "";
    if (this.welcomed || about.id !== undefined)
      return about.source === source ? caption(name, about.text) : "";
    return welcome({
      watch: () => this.#watch(),
      learn: () => this.#show("lessons"),
      dismiss: () => {
        this.welcomed = true;
        store("polyplay.welcomed", "1");
      },
    });
  }

  #watch(): void {
    const { session } = this.workspace;
    session.store.setView("tab", "playback");
    session.playRequested.value = true;
    this.renderRoot.querySelector("pp-stage")?.scrollIntoView({ block: "nearest" });
  }

  #main() {
    const { session } = this.workspace;
    const split = (key: string, fallback: number) => ({
      share: clampShare(viewOption(session.store.value, key, fallback)),
      move: (share: number) => session.store.setView(key, share),
    });
    const shown = session.shown.value;
    const [left, top] = [split("layout.left", 34), split("layout.top", 64)];
    return html`<main class=${session.store.value.lesson ? "lesson" : ""} .style=${`--left: ${left.share}%; --top: ${top.share}%`}>
      <div class="column inputs">
        ${this.#intro()}
        <pp-frame class="card source" .session=${session} .panel=${panelNamed("source")}></pp-frame>
        <pp-frame class="card steps" .session=${session} .panel=${panelNamed("steps")}></pp-frame>
      </div>
      ${splitter({ label: "Width of the program", axis: "x", ...left })}
      <div class="column outputs">
        <pp-stage class="card" .session=${session}></pp-stage>
        ${splitter({ label: "Height of the plot", axis: "y", ...top })}
        ${keyed(shown, html`<pp-tabs class="card" .session=${shown} .panels=${tabs}></pp-tabs>`)}
      </div>
    </main>`;
  }

  #dialog() {
    if (!this.dialog) return nothing;
    const { workspace } = this;
    const close = () => this.renderRoot.querySelector("dialog")?.close();
    const content = {
      examples: html`<pp-gallery .workspace=${workspace}></pp-gallery>`,
      lessons: html`<pp-lesson-list .workspace=${workspace}></pp-lesson-list>`,
      work: html`<pp-draft-list .workspace=${workspace}></pp-draft-list>`,
      share: html`<pp-share .state=${workspace.session.store.value} .lost=${workspace.session.results.value.latest?.lost}></pp-share>`,
    };
    // The dialog is also the target of a press on its own scroll bar.
    const onPress = ({ target, currentTarget, clientX: x, clientY: y }: MouseEvent) => {
      const { left, right, top, bottom } = (currentTarget as Element).getBoundingClientRect();
      if (target === currentTarget && (x < left || x > right || y < top || y > bottom)) close();
    };
    const onClosed = () => {
      this.dialog = undefined;
    };
    return html`<dialog class="${this.dialog}-dialog" aria-labelledby="dialog-title" @close=${onClosed} @chosen=${close}
        @mousedown=${onPress}>
      <div class="bar"><h2 id="dialog-title" class="spacer">${dialogs[this.dialog].title}</h2>${iconButton("close", "Close", close)}</div>
      ${content[this.dialog]}
    </dialog>`;
  }

  protected override updated(): void {
    document.title = [this.workspace.session.store.value.name, "polyplay"].filter(Boolean).join(" · ");
  }

  override render() {
    return html`${this.#header()}${this.#notices()}${this.#ready ? this.#main() : ""}${this.#dialog()}
      ${this.dropping ? html`<div class="drop">Drop to open</div>` : ""}`;
  }
}

define("pp-playground", Playground);
