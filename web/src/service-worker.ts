/**
 * Keeps each of the site's files once it has been used, and serves it when the host fails or is slow.
 * It leaves alone whatever else the host serves.
 */

import { clientsClaim, type WorkboxPlugin } from "workbox-core";
import { registerRoute } from "workbox-routing";
import { CacheFirst, NetworkFirst } from "workbox-strategies";
import { isHashed } from "./hashed.ts";

/** The part of ServiceWorkerGlobalScope that is used. Its own types cannot be loaded beside the DOM's. */
interface Scope {
  /** This build's files, which the build puts before the script. */
  siteFiles: string[];
  registration: ServiceWorkerRegistration;
  clients: { matchAll(options: { includeUncontrolled: boolean }): Promise<{ url: string }[]> };
  skipWaiting(): Promise<void>;
  addEventListener(
    type: string,
    listener: (event: { data?: { page?: string }; waitUntil(work: Promise<unknown>): void }) => void,
  ): void;
}

const scope = self as unknown as Scope;
const site = scope.registration.scope;
const cacheName = `polyplay-1 ${site}`;

/** After this long without an answer, the kept copy is served. */
const networkTimeoutSeconds = 3;

const pathOf = (url: string) =>
  url.startsWith(site) ? url.slice(site.length).replace(/[?#].*/, "") || "index.html" : "";

const isOwn = (url: string) => scope.siteFiles.includes(pathOf(url));

const byPath: WorkboxPlugin = {
  cacheKeyWillBeUsed: async ({ request }) => site + pathOf(request.url),
  cacheWillUpdate: async ({ response }) =>
    response.status === 200 && !response.redirected ? response : null,
};
const options = { cacheName, matchOptions: { ignoreVary: true }, plugins: [byPath] };

const keptIfHostFails: WorkboxPlugin = {
  handlerWillRespond: async ({ request, response }) =>
    (response.status >= 400 &&
      (await caches.match(site + pathOf(request.url), { cacheName, ignoreVary: true }))) ||
    response,
};

// A kept file with a hash in its name is current, whichever build it is of. `force-cache` marks a file that the page
// used before this worker ran: see app/offline.ts.
registerRoute(
  ({ request: { url, cache } }) => isHashed(pathOf(url)) || (isOwn(url) && cache === "force-cache"),
  new CacheFirst(options),
);
registerRoute(
  ({ request }) => isOwn(request.url),
  new NetworkFirst({ ...options, networkTimeoutSeconds, plugins: [byPath, keptIfHostFails] }),
);

/** Other builds' files go once a page of this build is the only one open, since another may still need them. */
async function dropOldFiles(): Promise<void> {
  const pages = await scope.clients.matchAll({ includeUncontrolled: true });
  if (pages.filter(({ url }) => url.startsWith(site)).length > 1) return;
  const cache = await caches.open(cacheName);
  for (const request of await cache.keys()) if (!isOwn(request.url)) await cache.delete(request);
}

scope.addEventListener("install", () => void scope.skipWaiting());
scope.addEventListener("message", (event) => {
  if (isOwn(event.data?.page ?? "")) event.waitUntil(dropOldFiles());
});
clientsClaim();
