/** A static host for the built site, on the loopback address. It serves it from a folder, and logs what it sends. */

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";

export const built = fileURLToPath(new URL("../../dist/site/", import.meta.url));
const folder = "/some/folder/";
const types: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export interface Reply {
  body?: string | Buffer;
  status?: number;
  headers?: Record<string, string>;
}

/** Tests name a module's file without the hash of its folder: `wasm/engine.js`. */
const withoutHash = (path: string) => path.replace(/^wasm\/\w+\//, "wasm/");

export const builtModule = (name: string) =>
  readFileSync(`${built}wasm/${readdirSync(`${built}wasm`)[0]}/${name}`);

export async function startSite() {
  /** Replies that take the place of files, by path within the site. */
  const replies = new Map<string, Reply>();
  const sent: { path: string; body: Buffer }[] = [];
  /** The folder that is served, and a fault of the whole host. */
  const host: { root: string; fault?: "hangs" | number } = { root: built };
  const server = createServer((request, response) => {
    if (host.fault === "hangs") return;
    if (host.fault) return void response.writeHead(host.fault).end("Unavailable");
    const { pathname } = new URL(request.url ?? "/", "http://127.0.0.1");
    const path = pathname.startsWith(folder) ? pathname.slice(folder.length) || "index.html" : "outside";
    const file = existsSync(host.root + path) ? { body: readFileSync(host.root + path) } : { status: 404 };
    const { body = "", status = 200, headers }: Reply = replies.get(withoutHash(path)) ?? file;
    sent.push({ path: withoutHash(path), body: Buffer.from(body) });
    response.writeHead(status, {
      "Content-Type": types[extname(path)] ?? "text/plain",
      "Content-Length": Buffer.byteLength(body),
      "Cache-Control": "no-cache",
      "Access-Control-Allow-Origin": "*",
      ...headers,
    });
    response.end(body);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { origin, url: origin + folder, host, replies, sent, close };
}

export type Site = Awaited<ReturnType<typeof startSite>>;
