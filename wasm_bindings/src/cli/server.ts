/** Serves one folder on the loopback address, and nothing outside it. */

import { readFile, realpath, stat } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, extname, join, sep } from "node:path";
import { causeOf, Refusal } from "./refusal.js";

export interface ServerOptions {
  /** By default 8080, or any free port if that one is taken. */
  port?: number;
  /** Whether a missing file is on its way. The page then waits for it. */
  isBuilding?: (path: string) => boolean;
}

const mediaTypes: Record<string, string> = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".ico": "image/x-icon",
  ".js": "text/javascript; charset=utf-8",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".webmanifest": "application/manifest+json",
  ".woff2": "font/woff2",
};

/** Links are followed before the test, so that none leads out of the folder. */
async function fileInside(folder: string, path: string): Promise<string | undefined> {
  try {
    const name = decodeURIComponent(path.endsWith("/") ? `${path}index.html` : path);
    const file = await realpath(join(folder, name));
    return file.startsWith((await realpath(folder)) + sep) ? file : undefined;
  } catch {
    return undefined;
  }
}

async function respond(folder: string, options: ServerOptions, request: IncomingMessage, to: ServerResponse) {
  const send = (status: number, body: string | Buffer, headers: Record<string, string> = {}) =>
    to
      .writeHead(status, {
        "Content-Type": "text/plain; charset=utf-8",
        "Content-Length": Buffer.byteLength(body),
        "Cache-Control": "no-cache",
        "X-Content-Type-Options": "nosniff",
        // A page at another origin may embed the widget.
        "Access-Control-Allow-Origin": "*",
        "Access-Control-Expose-Headers": "Polyplay-Building",
        ...headers,
      })
      .end(body);

  if (request.method !== "GET" && request.method !== "HEAD") {
    return send(405, "Only GET and HEAD are served.\n", { Allow: "GET, HEAD" });
  }
  const [path] = (request.url ?? "/").split("?");
  const file = await fileInside(folder, path);
  if (!file && options.isBuilding?.(path))
    return send(503, "Still being built.\n", { "Polyplay-Building": "1" });
  if (!file) return send(404, "Not found.\n");
  if ((await stat(file)).isDirectory()) return send(302, "", { Location: `./${basename(path)}/` });
  const type = mediaTypes[extname(file)];
  return send(200, await readFile(file), type ? { "Content-Type": type } : {});
}

function listen(server: Server, port: number): Promise<void> {
  return new Promise((resolve, reject) => server.once("error", reject).listen(port, "127.0.0.1", resolve));
}

export async function serve(folder: string, options: ServerOptions = {}) {
  if (!(await fileInside(folder, "/"))) {
    throw new Refusal(1, "unavailable", "The site is not built; run `npm run build`.");
  }
  const server = createServer((request, response) => {
    respond(folder, options, request, response).catch(() => response.destroy());
  });
  const { port } = options;
  try {
    await (port === undefined ? listen(server, 8080).catch(() => listen(server, 0)) : listen(server, port));
  } catch (error) {
    throw new Refusal(
      1,
      "port",
      `Port ${port ?? 8080} cannot be used: ${causeOf(error)}. Choose one with --port.`,
    );
  }
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` };
}
