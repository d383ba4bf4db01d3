/**
 * Autosaved work: one key of localStorage for each draft, so that tabs do not overwrite each other.
 * The first tab to show a draft holds it, and any other tab that edits it gets a copy.
 * Nothing is ever evicted. What storage refuses is kept in memory, and tried again at the next save.
 */

import type { State } from "../core/state.ts";
import { store, stored } from "../core/storage.ts";
import { stateSchema, storedForm } from "../core/stored.ts";
import { fields, integer, read, version1 } from "../core/validation.ts";

export interface Draft {
  readonly id: string;
  /** When its text was last edited, in milliseconds since 1970. */
  readonly saved: number;
  /** Absent if it cannot be read. */
  readonly state?: State;
}

const prefix = "polyplay.draft.";
/** Names the tab that holds a draft. A tab that crashed still holds it, which costs one needless copy. */
const holderPrefix = "polyplay.holder.";

const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

function storedIds(): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) =>
      key.startsWith(prefix) ? key.slice(prefix.length) : [],
    );
  } catch {
    return [];
  }
}

const draftSchema = fields({ version: version1, saved: integer, state: stateSchema });

function parse(id: string, text: string | null): Draft {
  try {
    const { saved, state } = read(draftSchema, JSON.parse(text ?? ""), "draft");
    // A time that no date can hold is no reason to refuse the work.
    return { id, saved: new Date(saved).getTime() || 0, state };
  } catch {
    return { id, saved: 0 };
  }
}

export class Drafts {
  readonly #refused = new Map<string, string>();
  /** What storage held when this tab last read or wrote each draft. */
  readonly #seen = new Map<string, string | null>();

  readonly #tab = newId();
  #held: string | undefined;

  /** Whether some work exists only in this tab's memory. */
  get atRisk(): boolean {
    return this.#refused.size > 0;
  }

  #read(id: string): Draft {
    return parse(id, this.#refused.get(id) ?? stored(prefix + id));
  }

  /** The newest first. */
  list(): Draft[] {
    const ids = new Set([...this.#refused.keys(), ...storedIds()]);
    return [...ids].map((id) => this.#read(id)).sort((a, b) => b.saved - a.saved);
  }

  load(id: string): Draft {
    this.#seen.set(id, stored(prefix + id));
    return this.#read(id);
  }

  has(id: string): boolean {
    return this.#refused.has(id) || stored(prefix + id) !== null;
  }

  /** Holds a draft, unless another tab does, and lets go of the one before. */
  hold(id: string | undefined): void {
    if (id === this.#held) return;
    if (this.#held !== undefined) store(holderPrefix + this.#held, null);
    const taken = id !== undefined && !stored(holderPrefix + id) && store(holderPrefix + id, this.#tab);
    this.#held = taken ? id : undefined;
  }

  /** Whether this tab may write over a draft: no other tab holds it, or has written to it unseen. */
  owns(id: string): boolean {
    const holder = stored(holderPrefix + id) ?? this.#tab;
    return holder === this.#tab && stored(prefix + id) === (this.#seen.get(id) ?? null);
  }

  /** Returns the draft's id, which is a new one if there was none or this tab does not own it. */
  save(known: string | undefined, state: State, saved = Date.now()): string {
    const id = known !== undefined && this.owns(known) ? known : newId();
    this.#refused.set(id, JSON.stringify({ version: 1, saved, state: storedForm(state) }));
    this.#write();
    return id;
  }

  remove(id: string): void {
    this.#refused.delete(id);
    store(prefix + id, null);
    store(holderPrefix + id, null);
    this.#write();
  }

  #write(): void {
    for (const [id, text] of this.#refused) {
      if (!store(prefix + id, text)) continue;
      this.#refused.delete(id);
      this.#seen.set(id, text);
    }
  }
}
