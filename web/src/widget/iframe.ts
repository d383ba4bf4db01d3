/** embed.html: one widget that fills its frame. The fragment is a share link's, with `panels`, `theme` and `readonly`. */

import { messageOf } from "../core/diagnostics.ts";
import { stateOfFragment } from "../core/share-link.ts";
import { PolyPlay } from "./poly-play.ts";

async function content(): Promise<PolyPlay> {
  const state = await stateOfFragment(location.hash);
  if (!state)
    throw new Error("This address holds no program. Copy the iframe code from the playground's Share.");
  const settings = new URLSearchParams(location.hash.slice(1));
  const widget = Object.assign(new PolyPlay(), { state });
  for (const [name, value] of settings) {
    if (["panels", "theme", "readonly"].includes(name)) widget.setAttribute(name, value);
  }
  widget.style.height = "100dvh";
  // Behind round corners, a frame in a dark page would show white.
  widget.style.setProperty("--poly-play-radius", "0");
  return widget;
}

async function show(): Promise<void> {
  document.querySelector("main")?.replaceChildren(await content().catch(messageOf));
}

addEventListener("hashchange", show);
void show();
