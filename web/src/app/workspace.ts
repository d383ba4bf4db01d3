/**
 * Decides which document is on show, and keeps it. A document becomes a draft at its first edit, and
 * opening another only ever adds to the browser's history, so Back returns to the work before.
 */

import { messageOf } from "../../../wasm_bindings/src/failures.ts";
import { Cell } from "../core/cell.ts";
import { ask } from "../core/engine.ts";
import { Session } from "../core/session.ts";
import { stateOfFragment } from "../core/share-link.ts";
import { emptyState, type State } from "../core/state.ts";
import { store, stored } from "../core/storage.ts";
import { stateOfLesson } from "../core/stored.ts";
import { Drafts } from "./drafts.ts";

/** Milliseconds between an edit and its save. */
const saveDelay = 250;

/** In the tab's own storage: the draft on show. */
const shownKey = "polyplay.shown";

const withoutFragment = () => location.pathname + location.search;

export class Workspace {
  readonly session = new Session(emptyState, ask);
  readonly drafts = new Drafts();
  readonly saving = new Cell<"untouched" | "saved" | "refused">("untouched");
  /** Why something could not be opened or exported. */
  readonly notice = new Cell<string | undefined>(undefined);
  readonly caption = new Cell<Caption | undefined>(undefined);
  #draft: string | undefined;
  /** The state when it was last opened or saved. */
  #kept = emptyState;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** Counts openings, so that a slow one gives way to a later one. */
  #turn = 0;

  async start(): Promise<void> {
    this.session.store.subscribe(() => {
      // The first edit is saved at once: a reload must not find the address of what was opened.
      if (this.#draft === undefined) this.save();
      else this.#timer ??= setTimeout(() => this.save(), saveDelay);
    });
    addEventListener("popstate", () => void this.#route());
    addEventListener("pagehide", () => this.save());
    document.addEventListener("visibilitychange", () => this.save());
    addEventListener("beforeunload", (event) => {
      this.save();
      if (this.drafts.atRisk) event.preventDefault();
    });
    this.#resumeAfterReload();
    await this.#route();
    this.session.start();
  }

  /** The history changes a moment after it is told to, so a reload can still find the address before an edit. */
  #resumeAfterReload(): void {
    const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    const draft = stored(shownKey, "sessionStorage");
    if (navigation?.type === "reload" && draft !== null) history.replaceState({ draft }, "");
  }

  #setDraft(id: string | undefined): void {
    this.#draft = id;
    store(shownKey, id ?? null, "sessionStorage");
  }

  /** `here` says that the browser's current history entry is still this document's. */
  save(here = true): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const state = this.session.store.value;
    const edited = (Object.keys(state) as (keyof State)[]).some(
      (key) => key !== "view" && state[key] !== this.#kept[key],
    );
    if (!edited && (this.#draft === undefined || state === this.#kept)) return;
    const id = this.drafts.save(this.#draft, state);
    if (here && id !== history.state?.draft) history.replaceState({ draft: id }, "", withoutFragment());
    this.#setDraft(id);
    this.#kept = state;
    this.saving.set(this.drafts.atRisk ? "refused" : "saved");
  }

  /** `fragment` is `example=ID` or `lesson=ID`. */
  go(fragment: string): void {
    this.save();
    history.pushState(null, "", `#${fragment}`);
    void this.#route();
  }

  openDraft(id: string): void {
    this.save();
    history.pushState({ draft: id }, "", withoutFragment());
    void this.#route();
  }

  /** Makes a draft of a file or a blank page. */
  openNew(state: State): void {
    this.save();
    this.openDraft(this.drafts.save(undefined, state));
  }

  removeDraft(id: string): void {
    this.drafts.remove(id);
    if (id === this.#draft) this.#setDraft(undefined);
    this.#reportSaving();
  }

  #reportSaving(): void {
    this.saving.set(this.drafts.atRisk ? "refused" : this.#draft === undefined ? "untouched" : "saved");
  }

  async #route(): Promise<void> {
    const turn = ++this.#turn;
    this.save(false);
    this.notice.set(undefined);
    let found: Found | undefined;
    try {
      found = this.#fromDraft(history.state?.draft) ?? (await fromFragment(location.hash));
    } catch (error) {
      if (turn !== this.#turn) return;
      this.notice.set(`${messageOf(error)} Your own work is as you left it.`);
      if (this.#kept !== emptyState) return;
    }
    found ??= this.#fromDraft(this.drafts.list().find(({ state }) => state)?.id) ?? (await fromExample());
    if (turn !== this.#turn) return;
    this.save(false);
    if (found.draft !== undefined) history.replaceState({ draft: found.draft }, "", withoutFragment());
    this.#setDraft(found.draft);
    this.#kept = found.state;
    this.caption.set(found.caption);
    this.session.open(found.state);
    this.#reportSaving();
  }

  #fromDraft(id: unknown): Found | undefined {
    const state = typeof id === "string" ? this.drafts.load(id) : undefined;
    return state && { state, draft: String(id) };
  }
}

interface Found {
  state: State;
  draft?: string;
  caption?: Caption;
}

/** An example's description, and the source that it is true of. `id` is absent if nobody asked for it. */
interface Caption {
  id?: string;
  text: string;
  source: string;
}

/** With no id, the one that welcomes a new user. */
async function fromExample(id?: string): Promise<Found> {
  const { examples, stateOfExample } = await import("./examples.ts");
  const example = examples.find((each) => id === undefined || each.id === id);
  if (!example) throw new Error(`There is no example called “${id}”.`);
  const state = stateOfExample(example);
  return { state, caption: { id, text: example.description, source: state.source } };
}

async function fromFragment(fragment: string): Promise<Found | undefined> {
  const fields = new URLSearchParams(fragment.slice(1));
  const [exampleId, lessonId] = [fields.get("example"), fields.get("lesson")];
  if (exampleId !== null) return fromExample(exampleId);
  if (lessonId !== null) {
    const lesson = (await import("../lessons/catalogue.ts")).lessons.get(lessonId);
    if (!lesson) throw new Error(`There is no lesson called “${lessonId}”.`);
    return { state: stateOfLesson(lesson) };
  }
  const state = await stateOfFragment(fragment);
  if (!state && fragment.length > 1) throw new Error("This link is damaged: it holds no program.");
  return state && { state };
}
