/** Starts the service worker, and tells it which files this visit has used, so that it keeps them. */

import { modulesUrl, siteUrl } from "../core/engine.ts";

/** The engine's worker fetches these, where the page cannot see it. The whole engine may not have been needed yet. */
const workerFiles = ["worker.js", "engine.js", "engine.wasm"].map((name) => new URL(name, modulesUrl));

/** Whichever address the first visit had, the next may need these: the home page, and the way to the user's work. */
const essentials = [
  () => import("./examples.ts"),
  () => import("./draft-list.ts"),
  () => import("./share.ts"),
  () => import("../editor/editing.ts"),
  () => import("../panels/code-view.ts"),
];

export async function keepForOffline(): Promise<void> {
  try {
    await navigator.serviceWorker.register(new URL("service-worker.js", siteUrl));
    const { active } = await navigator.serviceWorker.ready;
    const keep = (urls: string[]) => {
      // The browser's own cache usually still has these files. The message is one that Workbox's router reads.
      const urlsToCache = urls
        .flatMap((url) => (url.endsWith("/llvm.wasm") ? [url, url.replace(/wasm$/, "js")] : url))
        .map((url) => [url, { cache: "force-cache" }]);
      active?.postMessage({ type: "CACHE_URLS", payload: { urlsToCache } });
    };
    keep([siteUrl, ...workerFiles].map(String));
    new PerformanceObserver((entries) => keep(entries.getEntries().map(({ name }) => name))).observe({
      type: "resource",
      buffered: true,
    });
    // This script's name tells which build the page is of.
    active?.postMessage({ page: import.meta.url });
    await Promise.all(essentials.map((load) => load()));
  } catch {
    // Plain HTTP and some private windows have no service workers. The page then needs the network.
  }
}
