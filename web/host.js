// What the engine asks of a browser: turns on the page's thread, memory, and files. src/host/web calls these.

/** @returns {number} Only some browsers tell. Those of phones and tablets end a tab at about 1.5 GB. */
export const deviceBytes = () => (navigator.deviceMemory ?? (navigator.maxTouchPoints > 1 ? 1 : 4)) * 2 ** 30;

/** The files that are kept take at most this many bytes. */
export const MOST_BYTES = Math.min(2 ** 30, deviceBytes() / 4);

const hasSuspension = "Suspending" in WebAssembly;
if (!hasSuspension) {
  // The module still has to load. It then never suspends.
  WebAssembly.Suspending = function (/** @type {Function} */ call) { return call; };
  WebAssembly.promising = (/** @type {Function} */ call) => async (...values) => call(...values);
}

/** @returns {boolean} */
export const canSuspend = () => hasSuspension;

// A timer would wait at least 4 ms.
const turns = new MessageChannel();
/** @type {Array<() => void>} */
const waiting = [];
turns.port1.onmessage = () => waiting.shift()();

/** @returns {Promise<void>} Settles once the page has had a chance to take input and to draw. */
export const nextTurn = () => new Promise((resume) => turns.port2.postMessage(waiting.push(resume)));

/** @returns {Promise<Event> | undefined} There is none unless the tab is hidden. */
export const whenShown = () =>
  document.hidden
    ? new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }))
    : undefined;

/** @type {Map<string, Uint8Array>} By path, the oldest first. */
const kept = new Map();

/** @type {WeakMap<Uint8Array, number>} */
const revisions = new WeakMap();
let revisionCount = 0;

/**
 * Keeps files in place of any that were below `root`, and drops the oldest of the others if there is no room.
 * @param {string} root
 * @param {Array<[string, Uint8Array]>} files
 */
export function keep(root, files) {
  for (const path of [...keptBelow(root), ...files.map(([path]) => path)]) kept.delete(path);
  for (const [path, bytes] of files) {
    kept.set(path, bytes);
    revisions.set(bytes, ++revisionCount);
  }
  let total = [...kept.values()].reduce((sum, bytes) => sum + bytes.length, 0);
  for (const [path, bytes] of kept) {
    if (total <= MOST_BYTES) break;
    kept.delete(path);
    total -= bytes.length;
  }
}

/** @type {(path: string) => Uint8Array | undefined} */
export const keptFile = (path) => kept.get(path);

/** @type {(path: string) => number | undefined} Differs for each file that has been stored at `path`. */
export const getRevision = (path) => revisions.get(kept.get(path));

/** @type {(folder: string) => string[]} */
export const keptBelow = (folder) => [...kept.keys()].filter((path) => path.startsWith(`${folder}/`));

export class Download {
  /** @param {string} name */
  constructor(name) {
    this.name = name;
    /** @type {Blob[]} */
    this.parts = [];
  }

  /** @param {Uint8Array} bytes A view of the module's memory, which is copied. */
  add(bytes) {
    this.parts.push(new Blob([bytes]));
  }

  finish() {
    // With any other type, a browser may add an extension to the name.
    const href = URL.createObjectURL(new Blob(this.parts, { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: this.name }).click();
    // The user may first be asked where to put it.
    setTimeout(() => URL.revokeObjectURL(href), 600_000);
  }
}
