/** Starts the service worker, and tells it which files this visit has used, so that it keeps those and no others. */

import { siteUrl } from "../core/engine.ts";

/** The engine's worker fetches these, where the page cannot see it. */
const workerFiles = ["wasm/worker.js", "wasm/engine.js"];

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
    keep(["./", ...workerFiles].map((path) => new URL(path, siteUrl).href));
    new PerformanceObserver((entries) => keep(entries.getEntries().map(({ name }) => name))).observe({
      type: "resource",
      buffered: true,
    });
  } catch {
    // Plain HTTP and some private windows have no service workers. The page then needs the network.
  }
}
