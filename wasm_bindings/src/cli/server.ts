/** Serves one folder on the loopback address, and nothing outside it. */

import { realpath } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join, sep } from "node:path";
import sirv from "sirv";
import { causeOf, Refusal } from "./refusal.js";

export interface ServerOptions {
  /** By default 8080, or any free port if that one is taken. */
  port?: number;
  /** Whether a missing file is on its way. The page then waits for it. */
  isBuilding?: (path: string) => boolean;
}

const headers = {
  "Cache-Control": "no-cache",
  "X-Content-Type-Options": "nosniff",
  // A page at another origin may embed the widget.
  "Access-Control-Allow-Origin": "*",
  "Access-Control-Expose-Headers": "Polyplay-Building",
};

/** The real path of a file, from the folder. sirv would follow a symbolic link that leads out of it. */
async function pathInside(folder: string, path: string): Promise<string | undefined> {
  try {
    const name = decodeURIComponent(path.endsWith("/") ? `${path}index.html` : path);
    const [root, file] = await Promise.all([realpath(folder), realpath(join(folder, name))]);
    return file.startsWith(root + sep) ? file.slice(root.length) : undefined;
  } catch {
    return undefined;
  }
}

function responder(folder: string, { isBuilding }: ServerOptions) {
  // `dev` looks for a file at each request, since the LLVM module may be built while the server runs.
  const sendFile = sirv(folder, { dev: true, extensions: [] });
  return async (request: IncomingMessage, response: ServerResponse) => {
    const refuse = (status: number, text: string, more = {}) =>
      response.writeHead(status, { "Content-Type": "text/plain; charset=utf-8", ...more }).end(`${text}\n`);
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    if (request.method !== "GET" && request.method !== "HEAD") {
      return refuse(405, "Only GET and HEAD are served.", { Allow: "GET, HEAD" });
    }
    const [path] = (request.url ?? "/").split("?");
    const inside = await pathInside(folder, path);
    if (!inside && isBuilding?.(path)) return refuse(503, "Still being built.", { "Polyplay-Building": "1" });
    if (!inside) return refuse(404, "Not found.");
    request.url = encodeURI(inside);
    return sendFile(request, response);
  };
}

function listen(server: Server, port: number): Promise<void> {
  return new Promise((resolve, reject) => server.once("error", reject).listen(port, "127.0.0.1", resolve));
}

export async function serve(folder: string, options: ServerOptions = {}) {
  if (!(await pathInside(folder, "/"))) {
    throw new Refusal(1, "unavailable", "The site is not built; run `npm run build`.");
  }
  const respond = responder(folder, options);
  const server = createServer((request, response) => {
    respond(request, response).catch(() => response.destroy());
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
