/** The base of a dialog's list of things to open. */

import { LitElement } from "lit";
import type { Workspace } from "./workspace.ts";

export abstract class Chooser extends LitElement {
  declare workspace: Workspace;

  /** Tells the dialog to close. */
  protected chosen(): void {
    this.dispatchEvent(new Event("chosen", { bubbles: true }));
  }

  /** For a link's `click`. With a modifier key, the link is left to open a new tab. */
  protected follow(event: MouseEvent): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    this.workspace.go((event.currentTarget as HTMLAnchorElement).hash.slice(1));
    this.chosen();
  }
}
