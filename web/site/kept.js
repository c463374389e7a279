// What the browser keeps between visits: the user's own tables, and what was read of the site's.
//
// Storage can be missing, forbidden or full. The site then works without it.

/**
 * @typedef {{name: string, bytes: number, pieces: string[], drills: ?string, charts: ?string}} Hosted A table of the site.
 * @typedef {{name: string, bytes: number, file: Blob}} Own One that the user has opened or solved.
 * @typedef {Hosted | Own} Table
 */

const BASE = new URL(".", import.meta.url).href;
const OWN = `tb2048 own tables of ${BASE}`;
const PIECES = `tb2048 pieces of ${BASE}`;

/** A larger file would take long to copy, so it is read where it is, until the page is closed. */
const MAX_KEPT_BYTES = 256 << 20;

/**
 * @template T
 * @param {string} name
 * @param {(cache: Cache) => Promise<T>} use
 * @returns {Promise<?T>} Null after any failure.
 */
async function inCache(name, use) {
  try {
    return await use(await caches.open(name));
  } catch {
    return null;
  }
}

/** @param {string} name */
const keyOf = (name) => `${BASE}own?${new URLSearchParams({ name })}`;

export async function keptTables() {
  const tables = await inCache(OWN, async (cache) => {
    const read = async (/** @type {Request} */ key) => {
      const file = await /** @type {Response} */ (await cache.match(key)).blob();
      return { name: new URL(key.url).searchParams.get("name") ?? "", bytes: file.size, file };
    };
    return Promise.all((await cache.keys()).map(read));
  });
  return tables ?? [];
}

/**
 * Says whether it is kept. An earlier table of that name is not, in either case.
 * @param {string} name
 * @param {Blob} file
 */
export async function keepTable(name, file) {
  await forgetTable(name);
  if (file.size > MAX_KEPT_BYTES) return false;
  return (await inCache(OWN, (cache) => cache.put(keyOf(name), new Response(file)))) !== null;
}

/** @param {string} name */
export const forgetTable = (name) => inCache(OWN, (cache) => cache.delete(keyOf(name)));

/** @param {Hosted} table */
export const pathsOf = ({ pieces, drills, charts }) => [...pieces, drills ?? [], charts ?? []].flat();

/**
 * `offline.js` answers with it from now on, and no longer asks the host.
 * @param {string} path With the range after a `?`, unless the piece is whole.
 * @param {BodyInit} bytes
 */
export const keepPiece = (path, bytes) => inCache(PIECES, (cache) => cache.put(path, new Response(bytes)));

/**
 * Drops what is kept of a piece that may be damaged. A whole copy stays if it is sound.
 * @param {string} path
 * @param {(bytes: Uint8Array) => boolean} isSound
 */
export const doubtPiece = (path, isSound) =>
  inCache(PIECES, async (cache) => {
    const whole = await (await cache.match(path))?.arrayBuffer();
    if (!whole || !isSound(new Uint8Array(whole))) await cache.delete(path, { ignoreSearch: true });
  });

/**
 * Drops what belongs to none of these pieces, and gives those that are kept whole.
 * @param {string[]} paths
 */
export async function tidyPieces(paths) {
  const listed = new Set(paths);
  const kept = await inCache(PIECES, async (cache) => {
    const keys = (await cache.keys()).map(({ url }) => url.slice(BASE.length));
    await Promise.all(keys.filter((key) => !listed.has(key.split("?")[0])).map((key) => cache.delete(key)));
    return keys;
  });
  return new Set(kept);
}
