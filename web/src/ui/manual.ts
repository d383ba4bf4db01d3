/** Links from the page to the manual, which plugins/manual.ts builds into the site. */

import { html } from "lit";
import { siteUrl } from "../core/engine.ts";

export const manualUrl = (page: string) => new URL(`manual/${page}.html`, siteUrl).href;

/** It opens in a tab of its own, so that the work stays on show. */
export function manualLink(page: string, words: string) {
  return html`<a class="manual" href=${manualUrl(page)} target="_blank" rel="noopener">${words}</a>`;
}
