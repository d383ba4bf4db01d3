/**
 * Autosaved work: one key of localStorage for each draft, so that tabs do not overwrite each other.
 * Nothing is ever evicted. What storage refuses is kept in memory, and tried again at the next save.
 */

import { fieldsOf, integer, version1 } from "../core/shape.ts";
import type { State } from "../core/state.ts";
import { store, stored } from "../core/storage.ts";
import { readState, storedForm } from "../core/stored.ts";

export interface Draft {
  readonly id: string;
  /** Milliseconds since 1970. */
  readonly saved: number;
  /** Absent if it cannot be read. */
  readonly state?: State;
}

const prefix = "polyplay.draft.";

function storedIds(): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) =>
      key.startsWith(prefix) ? key.slice(prefix.length) : [],
    );
  } catch {
    return [];
  }
}

function parse(id: string, text: string | null): Draft {
  try {
    const field = fieldsOf(JSON.parse(text ?? ""), "draft");
    field("version", version1);
    // A time that no date can hold is no reason to refuse the work.
    const saved = new Date(field("saved", integer)).getTime() || 0;
    return { id, saved, state: field("state", readState) };
  } catch {
    return { id, saved: 0 };
  }
}

export class Drafts {
  readonly #refused = new Map<string, string>();
  /** What storage held when this tab last read or wrote each draft. */
  readonly #seen = new Map<string, string | null>();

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

  load(id: string): State | undefined {
    this.#seen.set(id, stored(prefix + id));
    return this.#read(id).state;
  }

  /** Returns the draft's id, which is a new one if there was none or another tab has written to it. */
  save(known: string | undefined, state: State): string {
    const mine = known !== undefined && stored(prefix + known) === (this.#seen.get(known) ?? null);
    const id = mine ? known : crypto.getRandomValues(new Uint32Array(2)).join("-");
    this.#refused.set(id, JSON.stringify({ version: 1, saved: Date.now(), state: storedForm(state) }));
    this.#write();
    return id;
  }

  remove(id: string): void {
    this.#refused.delete(id);
    store(prefix + id, null);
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
