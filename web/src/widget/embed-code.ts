/** The HTML that embeds a state in another page. The user's text is escaped, so it stays text there. */

import type { State } from "../core/state.ts";
import { attributesOf, defaultPanelsOf } from "./attributes.ts";

export interface Embedding {
  readonly site: URL;
  readonly panels: readonly string[];
  readonly readOnly: boolean;
}

const asText = (text: string) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
/** JSON reads best between single quotes. */
const quoted = (text: string) =>
  text.includes('"') ? `'${asText(text).replaceAll("'", "&#39;")}'` : `"${asText(text)}"`;
const isDefault = (panels: readonly string[], state: State) =>
  panels.toSorted().join() === defaultPanelsOf(state).toSorted().join();

export function widgetCode(state: State, { site, panels, readOnly }: Embedding): string {
  const attributes = Object.entries({
    ...attributesOf(state),
    panels: isDefault(panels, state) ? "" : panels.join(" "),
  })
    .filter(([, value]) => value !== "")
    .map(([name, value]) => ` ${name}=${quoted(value)}`);
  return [
    `<script type="module" src=${quoted(`${site}poly-play.js`)}></script>`,
    `<poly-play${attributes.join("")}${readOnly ? " readonly" : ""}>`,
    asText(state.source.trimEnd()),
    "</poly-play>",
  ].join("\n");
}

export function iframeCode(state: State, fragment: string, { site, panels, readOnly }: Embedding): string {
  const settings = `${isDefault(panels, state) ? "" : `&panels=${panels.join(",")}`}${readOnly ? "&readonly" : ""}`;
  const height =
    (panels.includes("source") || panels.includes("steps") ? 960 : 720) + (state.lesson ? 160 : 0);
  const [src, title] = [`${site}embed.html#${fragment}${settings}`, state.name || "polyplay"].map(quoted);
  return `<iframe src=${src} title=${title} width="100%" height="${height}" loading="lazy" allow="clipboard-write" frameborder="0"></iframe>`;
}
