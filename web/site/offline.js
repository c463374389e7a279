// The service worker. A piece never changes, and the page's files change only with this script, so what is kept of them
// is used without asking. Only the list of tables is asked of the host first.
//
// `tb2048 site` puts the constant SITE above this text.

/* global SITE */
// @ts-expect-error: SITE is not declared in this file.
const { version, files } = /** @type {{version: string, files: string[]}} */ (SITE);

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const PAGES = `tb2048 page of ${worker.registration.scope} `;
const PAGE = PAGES + version;
const PARTIAL = 206;
/** How long the host may take over the list of tables, before the kept one is used. */
const PATIENCE_MS = 2000;

/** @param {Request} request */
const nameOf = ({ url }) => url.split("?")[0].slice(worker.registration.scope.length) || "index.html";

async function storePage() {
  const cache = await caches.open(PAGE);
  // Some hosts redirect index.html to its folder, and a redirected copy could not be shown.
  const paths = files.map((name) => (name === "index.html" ? "./" : name));
  await cache.addAll(paths.map((path) => new Request(path, { cache: "no-cache" })));
  await worker.skipWaiting();
}

async function dropOldPages() {
  const old = (await caches.keys()).filter((name) => name.startsWith(PAGES) && name !== PAGE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {string} name */
const keptFile = (name) => caches.match(name === "index.html" ? "./" : name, { cacheName: PAGE, ignoreVary: true });

/**
 * @param {string} path
 * @param {string} range
 */
async function keptRange(path, range) {
  const exact = await caches.match(`${path}?${range}`);
  if (exact) return new Response(await exact.blob(), { status: PARTIAL });
  const whole = await caches.match(path, { ignoreVary: true });
  const [first, last] = range.slice("bytes=".length).split("-").map(Number);
  return whole && new Response((await whole.blob()).slice(first, last + 1), { status: PARTIAL });
}

/** @param {Request} request */
async function latestList(request) {
  const name = nameOf(request);
  const kept = await keptFile(name);
  if (!kept) return fetch(request, { cache: "no-cache" });
  try {
    const response = await fetch(request, { cache: "no-cache", signal: AbortSignal.timeout(PATIENCE_MS) });
    // A host in trouble may send some other page.
    await response.clone().json();
    if (!response.ok) return kept;
    await (await caches.open(PAGE)).put(name, response.clone()).catch(() => {});
    return response;
  } catch {
    return kept;
  }
}

/** @param {Request} request */
async function respond(request) {
  const name = nameOf(request);
  if (name.endsWith(".json")) return latestList(request);
  const range = request.headers.get("Range");
  const kept = await (files.includes(name) ? keptFile(name) : range ? keptRange(name, range) : caches.match(name));
  return kept ?? fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(storePage()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOldPages()));
worker.addEventListener("fetch", (event) => {
  const name = nameOf(event.request);
  if (files.includes(name) || name.endsWith(".piece")) event.respondWith(respond(event.request));
});
