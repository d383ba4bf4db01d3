/**
 * Keeps each of the site's files once it has been used, and serves it when the network fails.
 * It fetches nothing ahead of use, and leaves alone whatever else the host serves.
 */

import { clientsClaim, type WorkboxPlugin } from "workbox-core";
import { registerRoute } from "workbox-routing";
import { CacheFirst, NetworkFirst } from "workbox-strategies";

/** The part of ServiceWorkerGlobalScope that is used. Its own types cannot be loaded beside the DOM's. */
interface Scope {
  /** This build's files, which the build puts before the script. */
  siteFiles: string[];
  registration: ServiceWorkerRegistration;
  skipWaiting(): Promise<void>;
  addEventListener(
    type: string,
    listener: (event: { waitUntil(work: Promise<unknown>): void }) => void,
  ): void;
}

const scope = self as unknown as Scope;
const site = scope.registration.scope;
const cacheName = `polyplay-1 ${site}`;

const pathOf = (url: string) =>
  url.startsWith(site) ? url.slice(site.length).replace(/[?#].*/, "") || "index.html" : "";

/** An asset's name holds its hash, so a kept one is current. A later build's assets count too. */
const isAsset = (url: string) => /^assets\/[^/]+-[\w-]{8}\.(js|css)$/.test(pathOf(url));
const isOwn = (url: string) => scope.siteFiles.includes(pathOf(url));

const byPath: WorkboxPlugin = {
  cacheKeyWillBeUsed: async ({ request }) => site + pathOf(request.url),
  cacheWillUpdate: async ({ response }) =>
    response.status === 200 && !response.redirected ? response : null,
};
const options = { cacheName, matchOptions: { ignoreVary: true }, plugins: [byPath] };

// `force-cache` marks a file that the page used before this worker ran: see app/offline.ts.
registerRoute(
  ({ request: { url, cache } }) => isAsset(url) || (isOwn(url) && cache === "force-cache"),
  new CacheFirst(options),
);
registerRoute(({ request }) => isOwn(request.url), new NetworkFirst(options));

async function dropOldFiles(): Promise<void> {
  const cache = await caches.open(cacheName);
  for (const request of await cache.keys()) if (!isOwn(request.url)) await cache.delete(request);
}

scope.addEventListener("install", () => void scope.skipWaiting());
scope.addEventListener("activate", (event) => event.waitUntil(dropOldFiles()));
clientsClaim();
