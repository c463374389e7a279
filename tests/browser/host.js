// A plain static file server, under a sub-folder as on a shared host. It can be made to misbehave.

import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { gzipSync } from "node:zlib";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const PREFIX = "/some/folder/";

/**
 * `fault` befalls the pieces of tables. `sent` counts their bytes, and `asked` the requests for them. `trouble` befalls
 * every request.
 */
export async function host(folder) {
  const state = { fault: "", trouble: "", latency: 0, takesRanges: true, compresses: false, sent: 0, asked: 0 };
  const server = createServer(async (request, response) => {
    await new Promise((resolve) => setTimeout(resolve, state.latency));
    const name = new URL(request.url, "http://host").pathname.slice(PREFIX.length) || "index.html";
    const path = join(folder, name);
    const fault = name.endsWith(".piece") ? state.fault : "";
    state.asked += name.endsWith(".piece");
    if (state.trouble === "down") return request.socket.destroy();
    if (state.trouble === "503") return response.writeHead(503).end("Try later");
    if (state.trouble === "hang" || fault === "hang") return;
    if (!existsSync(path) || fault === "missing") return response.writeHead(404).end();
    if (fault === "another page") return response.end("<!doctype html>");

    // A range then counts the compressed bytes.
    const isCompressed = state.compresses && name.endsWith(".piece");
    if (isCompressed) response.setHeader("Content-Encoding", "gzip");
    const whole = isCompressed ? gzipSync(readFileSync(path), { level: 1 }) : readFileSync(path);
    const range = state.takesRanges && request.headers.range?.match(/(\d+)-(\d+)/);
    const bytes = range ? whole.subarray(Number(range[1]), Number(range[2]) + 1) : whole;
    for (let at = 0; fault === "damaged" && at < bytes.length; at += 64) bytes[at] ^= 1;
    if (fault === "garbled") bytes.fill(0);
    if (name.endsWith(".piece")) state.sent += bytes.length;
    if (range) response.setHeader("Content-Range", `bytes ${range[0]}/${whole.length}`);
    response.writeHead(range ? 206 : 200, { "Content-Type": TYPES[extname(name)] ?? "application/octet-stream", "Content-Length": bytes.length });
    if (fault === "dropped") return response.write(bytes.subarray(1), () => request.socket.destroy());
    response.end(bytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return Object.assign(state, { url: `http://127.0.0.1:${server.address().port}${PREFIX}`, close });
}
