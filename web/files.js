// Takes the files that the user chooses, drops or pastes.

import { MOST_BYTES, keep } from "./host.js";

const MOST_FILES = 20_000;

/** @typedef {[path: string, file: File]} Found */

/**
 * The files below a dropped entry.
 * @param {FileSystemEntry} entry
 * @returns {AsyncGenerator<Found>}
 */
async function* walk(entry) {
  if (entry.isFile) return yield [entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))];
  const reader = entry.createReader();
  // Each call gives some more.
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length > 0; ) {
    for (const below of some.filter(({ name }) => !name.startsWith("."))) yield* walk(below);
  }
}

/** @type {(files: Iterable<File>) => Found[]} */
export const listed = (files) => [...files].map((file) => [file.webkitRelativePath || file.name, file]);

/**
 * The files of a drop or a paste. It has them only during its event, so they are taken before any wait.
 * @param {DataTransfer} transfer
 * @returns {Array<Found[] | AsyncGenerator<Found>>}
 */
export const transferred = (transfer) =>
  [...transfer.items]
    .filter(({ kind }) => kind === "file")
    .map((item) => (item.webkitGetAsEntry()?.isDirectory ? walk(item.webkitGetAsEntry()) : listed([item.getAsFile()])));

/**
 * Reads files into memory.
 * @param {Array<Found[] | AsyncGenerator<Found>>} groups
 * @returns {Promise<string>} What to open: the one pattern among them, or else their folder.
 */
export async function read(groups) {
  /** @type {Found[]} */
  const found = [];
  let bytes = 0;
  for (const group of groups) {
    for await (const [path, file] of group) {
      if (path.includes("/.")) continue;
      if (found.push([path, file]) > MOST_FILES) throw new Error("the page opens at most 20,000 files at once");
      if ((bytes += file.size) > MOST_BYTES) throw new Error(`${path} is too large: the page opens at most ${MOST_BYTES / 2 ** 20} MiB at once`);
    }
  }
  if (found.length === 0) throw new Error("there is no file in it");
  const patterns = found.filter(([path]) => !path.endsWith(".rule"));
  const tops = new Set((patterns.length > 0 ? patterns : found.slice(0, 1)).map(([path]) => path.split("/")[0]));
  const [root, prefix] = tops.size === 1 ? [[...tops][0], ""] : ["Opened files", "Opened files/"];
  /** @type {(found: Found) => Promise<[string, Uint8Array]>} */
  const load = async ([path, file]) => [prefix + path, new Uint8Array(await file.arrayBuffer())];
  // A few at a time, as a browser holds each open.
  const loaded = [];
  for (let first = 0; first < found.length; first += 32) {
    loaded.push(...(await Promise.all(found.slice(first, first + 32).map(load))));
  }
  keep(root, loaded);
  return root;
}
