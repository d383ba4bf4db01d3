/**
 * Keeps each of the site's files once it has been used, and serves it when the network fails.
 * It fetches nothing ahead of use, and leaves alone whatever else the host serves.
 */

export {};

/** The part of ServiceWorkerGlobalScope that is used. Its own types cannot be loaded beside the DOM's. */
interface Scope {
  /** This build's files, which the build puts before the script. */
  siteFiles: string[];
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: string, listener: (event: ScopeEvent) => void): void;
}

interface ScopeEvent {
  request: Request;
  data: string[];
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

const scope = self as unknown as Scope;
const site = scope.registration.scope;
const openCache = () => caches.open(`polyplay-1 ${site}`);

/** Undefined for a file that is not the site's. A later build's assets count as the site's. */
function pathOf(url: string): string | undefined {
  const path = url.startsWith(site) ? url.slice(site.length).replace(/[?#].*/, "") || "index.html" : "";
  return scope.siteFiles.includes(path) || /^assets\/[^/]+-[\w-]{8}\.(js|css)$/.test(path) ? path : undefined;
}

async function keep(path: string, response: Response): Promise<void> {
  if (response.status === 200 && !response.redirected) await (await openCache()).put(site + path, response);
}

/** An asset's name holds its hash, so a kept one is current. Other files are asked for first. */
async function answer(event: ScopeEvent, path: string): Promise<Response> {
  const kept = await openCache().then(
    (cache) => cache.match(site + path, { ignoreVary: true }),
    () => undefined,
  );
  if (kept && path.startsWith("assets/")) return kept;
  try {
    const response = await fetch(event.request);
    event.waitUntil(keep(path, response.clone()));
    return response;
  } catch (error) {
    if (kept) return kept;
    throw error;
  }
}

/** For a file that was used before this worker ran. The browser's own cache usually still has it. */
async function keepUsed(url: string): Promise<void> {
  const path = pathOf(url);
  if (path === undefined || (await (await openCache()).match(site + path, { ignoreVary: true }))) return;
  await keep(path, await fetch(url, { cache: "force-cache" }));
}

async function dropOldFiles(): Promise<void> {
  const cache = await openCache();
  for (const request of await cache.keys()) {
    if (!scope.siteFiles.includes(request.url.slice(site.length))) await cache.delete(request);
  }
}

scope.addEventListener("install", () => void scope.skipWaiting());
scope.addEventListener("activate", (event) =>
  event.waitUntil(dropOldFiles().then(() => scope.clients.claim())),
);
scope.addEventListener("message", (event) => event.waitUntil(Promise.allSettled(event.data.map(keepUsed))));
scope.addEventListener("fetch", (event) => {
  const path = event.request.method === "GET" ? pathOf(event.request.url) : undefined;
  if (path !== undefined) event.respondWith(answer(event, path));
});
