// Keeps recovery copies in the browser's cache storage. A tab holds a lock, so that others are not offered its copies.
// src/host/web/recovery.rs calls these.
// @ts-check

import { Download, keep, keptBelow } from "./host.js";

/** No opened file is below it, as hidden names are skipped. */
const DIRECTORY = ".recovery";
const TAB_ID = `${Date.now()}-${Math.random().toString(36).slice(2)}`;

/** @type {(path: string) => URL} */
const getUrl = (path) => new URL(path, import.meta.url);

/** @type {() => Promise<Cache>} Each copy of the site on one origin has its own. */
const openCache = async () => caches.open(getUrl(DIRECTORY).href);

/** @type {Promise<unknown>} Settles when all earlier changes to the cache have. */
let pendingChanges = Promise.resolve();

/** @type {(message: string) => void} */
let reportFailure = () => {};

/** @param {(cache: Cache) => Promise<unknown>} change */
function queueChange(change) {
  pendingChanges = pendingChanges.then(openCache).then(change).catch((error) => reportFailure(error.message));
}

class RecoveryCopy extends Download {
  finish() {
    queueChange((cache) => cache.put(getUrl(this.name), new Response(new Blob(this.parts))));
  }
}

/** @type {(path: string) => Download} A file that is stored if it is a recovery copy, and else downloaded. */
export const createFile = (path) =>
  path.startsWith(`${DIRECTORY}/`) ? new RecoveryCopy(path) : new Download(path.split("/").at(-1) ?? "");

/** @type {(name: string) => string} */
export const getCopyPath = (name) => `${DIRECTORY}/${TAB_ID}.${name}`;

/** @type {(path: string) => void} */
export const removeCopy = (path) => queueChange((cache) => cache.delete(getUrl(path)));

/** @type {() => string[]} */
export const listAbandonedCopies = () => keptBelow(DIRECTORY).toSorted();

/**
 * Takes this tab's lock, and reads the copies of tabs that have ended.
 * @param {(message: string) => void} onFailure Called the first time that a copy cannot be stored.
 */
export async function loadRecoveryCopies(onFailure) {
  reportFailure = (message) => {
    reportFailure = () => {};
    onFailure(message);
  };
  const cache = await openCache();
  void navigator.locks.request(TAB_ID, () => new Promise(() => {}));
  const openTabs = new Set((await navigator.locks.query()).held?.map(({ name }) => name));
  /** @type {Array<[string, Uint8Array]>} */
  const copies = [];
  for (const request of await cache.keys()) {
    const name = request.url.split("/").at(-1) ?? "";
    const response = openTabs.has(name.split(".")[0]) ? undefined : await cache.match(request);
    if (response) copies.push([`${DIRECTORY}/${name}`, await response.bytes()]);
  }
  keep(DIRECTORY, copies);
}
