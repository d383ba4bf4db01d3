/**
 * Decides which document is on show, and keeps it. A document becomes a draft at its first edit, and
 * opening another only ever adds to the browser's history, so Back returns to the work before.
 */

import { signal } from "@preact/signals-core";
import { messageOf } from "../core/diagnostics.ts";
import { ask } from "../core/engine.ts";
import { type Lesson, sourceOf } from "../core/lesson.ts";
import { Session } from "../core/session.ts";
import { stateOfFragment } from "../core/share-link.ts";
import { emptyState, type State } from "../core/state.ts";
import { store, stored } from "../core/storage.ts";
import { stateOfLesson } from "../core/stored.ts";
import { replaces } from "../core/text-edit.ts";
import { isRevisionOf } from "../lessons/revisions.ts";
import { type Draft, Drafts } from "./drafts.ts";

/** Milliseconds between an edit and its save. */
const saveDelay = 250;

/** In the tab's own storage: the draft on show. */
const shownKey = "polyplay.shown";

const withoutFragment = () => location.pathname + location.search;

/** True of the draft that an undo of such an edit returns to. */
function isSameWork(one: State, other: State): boolean {
  const work = ({ view, anchor, ...rest }: State) => JSON.stringify(Object.entries(rest).sort());
  return work(one) === work(other);
}

function changedKeys(old: State, state: State): (keyof State)[] {
  return (Object.keys({ ...old, ...state }) as (keyof State)[]).filter((key) => old[key] !== state[key]);
}

export class Workspace {
  readonly session = new Session(emptyState, ask);
  readonly drafts = new Drafts();
  readonly saving = signal<"untouched" | "saved" | "refused">("untouched");
  /** Why something could not be opened or exported. */
  readonly notice = signal<string | undefined>(undefined);
  readonly caption = signal<Caption | undefined>(undefined);
  #draft: string | undefined;
  /** The state when it was last opened or saved. */
  #kept = emptyState;
  /** When the draft's text was last edited. */
  #edited: number | undefined;
  #askedToPersist = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** Counts openings, so that a slow one gives way to a later one. */
  #turn = 0;

  async start(): Promise<void> {
    let before = this.session.store.value;
    this.session.store.subscribe(() => {
      const old = before;
      before = this.session.store.value;
      this.#onChange(old);
    });
    this.session.openBeside = (state, notice) => this.openNew(state, notice);
    addEventListener("popstate", () => void this.#route());
    addEventListener("pagehide", () => {
      this.save();
      this.drafts.hold(undefined);
    });
    addEventListener("pageshow", () => this.drafts.hold(this.#draft));
    addEventListener("storage", () => this.#noticeDeletion());
    document.addEventListener("visibilitychange", () => this.save());
    addEventListener("beforeunload", (event) => {
      this.save();
      if (this.drafts.atRisk) event.preventDefault();
    });
    this.#resumeAfterReload();
    await this.#route();
    this.session.start();
  }

  #onChange(old: State): void {
    const { value: state, cause } = this.session.store;
    if (cause === "amendment") {
      // The engine would find the same again, so it is no reason to save.
      const keys = changedKeys(old, state).filter((key) => old[key] === this.#kept[key]);
      this.#kept = { ...this.#kept, ...Object.fromEntries(keys.map((key) => [key, state[key]])) };
    }
    if (cause !== "edit") return;
    if (this.#draft !== undefined && replaces(old.source, state.source)) {
      // The old program stays as a draft, because undo does not outlast the tab.
      this.#keep(old, true);
      this.#draft = this.drafts
        .list()
        .find(({ id, state: other }) => other && isSameWork(other, state) && this.drafts.owns(id))?.id;
      this.save();
    }
    // The first edit is saved at once: a reload must not find the address of what was opened.
    else if (this.#draft === undefined) this.save();
    else this.#timer ??= setTimeout(() => this.save(), saveDelay);
  }

  /** The history changes a moment after it is told to, so a reload can still find the address before an edit. */
  #resumeAfterReload(): void {
    const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    const draft = stored(shownKey, "sessionStorage");
    if (navigation?.type === "reload" && draft !== null) history.replaceState({ draft }, "");
  }

  #setDraft(id: string | undefined): void {
    this.#draft = id;
    this.drafts.hold(id);
    store(shownKey, id ?? null, "sessionStorage");
  }

  /** `here` says that the browser's current history entry is still this document's. */
  save(here = true): void {
    this.#keep(this.session.store.value, here);
  }

  #keep(state: State, here: boolean): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const keys = changedKeys(this.#kept, state);
    if (keys.length === 0) return;
    // A look at another view makes neither a draft nor a copy, and a slider does not make a draft the newest.
    const owned = this.#draft !== undefined && this.drafts.owns(this.#draft);
    if (!owned && keys.every((key) => key === "view")) return;
    if (keys.some((key) => key !== "view" && key !== "parameters")) this.#edited = Date.now();
    this.#edited ??= Date.now();
    const id = this.drafts.save(this.#draft, state, this.#edited);
    if (here && id !== history.state?.draft) history.replaceState({ draft: id }, "", withoutFragment());
    this.#setDraft(id);
    this.#kept = state;
    this.#reportSaving();
    this.#persist();
  }

  /** Without this a browser may clear the drafts to make room. Some browsers ask the user, so it waits for work. */
  #persist(): void {
    if (this.#askedToPersist) return;
    this.#askedToPersist = true;
    // Plain HTTP has no `navigator.storage`.
    navigator.storage?.persist().catch(() => undefined);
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
  openNew(state: State, notice?: string): void {
    this.save();
    this.openDraft(this.drafts.save(undefined, state));
    this.#persist();
    this.notice.value = notice;
  }

  removeDraft(id: string): void {
    this.drafts.remove(id);
    this.#noticeDeletion();
  }

  #noticeDeletion(): void {
    if (this.#draft !== undefined && !this.drafts.has(this.#draft)) this.#setDraft(undefined);
    this.#reportSaving();
  }

  #reportSaving(): void {
    this.saving.value = this.drafts.atRisk ? "refused" : this.#draft === undefined ? "untouched" : "saved";
  }

  async #route(): Promise<void> {
    const turn = ++this.#turn;
    this.save(false);
    this.notice.value = undefined;
    let found: Found | undefined;
    try {
      found = this.#fromDraft(history.state?.draft) ?? this.#resumed(await fromFragment(location.hash));
    } catch (error) {
      if (turn !== this.#turn) return;
      this.notice.value = `${messageOf(error)} Your own work is as you left it.`;
      if (this.#kept !== emptyState) return;
    }
    found ??= this.#fromDraft(this.drafts.list().find(({ state }) => state)?.id) ?? (await fromExample());
    if (turn !== this.#turn) return;
    this.save(false);
    if (found.draft !== undefined) history.replaceState({ draft: found.draft }, "", withoutFragment());
    this.#setDraft(found.draft);
    this.#kept = found.state;
    this.#edited = found.edited;
    this.caption.value = found.caption;
    this.session.open(found.state);
    this.#reportSaving();
  }

  #fromDraft(id: unknown): Found | undefined {
    const draft = typeof id === "string" ? this.drafts.load(id) : undefined;
    return draft?.state && { state: draft.state, draft: draft.id, edited: draft.saved };
  }

  /** One of the site's lessons goes on from the newest answer to it. */
  #resumed(found: Found | undefined): Found | undefined {
    const lesson = found?.lesson;
    if (!lesson) return found;
    const isAttempt = ({ state }: Draft) =>
      state?.source === sourceOf(lesson) && state.lesson && isRevisionOf(lesson, state.lesson);
    const attempt = this.#fromDraft(this.drafts.list().find(isAttempt)?.id);
    if (!attempt) return found;
    return {
      ...attempt,
      state: { ...attempt.state, view: { ...attempt.state.view, "lesson.closed": false } },
    };
  }
}

interface Found {
  state: State;
  draft?: string;
  edited?: number;
  /** Set for a lesson that was asked for by name. */
  lesson?: Lesson;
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
    return { state: stateOfLesson(lesson), lesson };
  }
  const state = await stateOfFragment(fragment);
  if (!state && fragment.length > 1) throw new Error("This link is damaged: it holds no program.");
  return state && { state };
}
