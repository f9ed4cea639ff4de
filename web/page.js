// What the interface asks of the page round its canvas. src/platform/web/page.rs calls these.
// Text from a link or a file only ever goes into textContent or a field's value.

import { listed, read, transferred } from "./files.js";

const SETTINGS_KEY = "teralife";

/** @type {(id: string) => HTMLElement} */
const element = (id) => document.getElementById(id);

/**
 * @typedef {object} Inbox The interface's end.
 * @property {() => void} redraw
 * @property {(path: string) => void} open
 * @property {(text: string, opens: boolean) => void} paste
 * @property {(text: string) => void} notify
 * @property {(text: string) => void} complain
 * @property {(key: string, command: boolean, shift: boolean, isTyping: boolean) => boolean} takesKey
 * @property {() => boolean} hasUnsavedWork
 */

/** @type {Inbox | undefined} */
let inbox;

/** @type {(text: string) => void} */
export const showError = (text) => inbox?.complain(text);

/** @type {(groups: Parameters<typeof read>[0]) => void} */
const open = (groups) =>
  void read(groups).then(
    (path) => inbox?.open(path),
    (error) => inbox?.complain(`cannot open that: ${error.message}`),
  );

/** Follows a link that Share has made. @type {(text: string) => boolean} */
function followLink(text) {
  const isOurs = text.trim().startsWith(new URL("?", location.href).href);
  // Assigning the current address would only scroll to its fragment.
  if (isOurs && new URL(text).href === location.href) location.reload();
  else if (isOurs) location.assign(text.trim());
  return isOurs;
}

/** @type {(text: string, opens: boolean) => void} */
const paste = (text, opens) => void (followLink(text) || inbox?.paste(text, opens));

/** @param {Inbox} interface_ The interface, which has started. */
export function listen(interface_) {
  inbox = interface_;
  /** Comes before egui's own listeners. @type {(type: string, listener: (event: any) => void) => void} */
  const first = (type, listener) => addEventListener(type, (event) => inbox && listener(event), { capture: true });
  /** @type {(event: Event) => void} */
  const take = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  first("dragover", take);
  first("drop", (event) => {
    take(event);
    const [groups, text] = [transferred(event.dataTransfer), event.dataTransfer.getData("text/plain")];
    if (groups.length > 0) open(groups);
    else if (text) paste(text, true);
  });
  first("paste", (event) => {
    if (followLink(event.clipboardData.getData("text/plain"))) return take(event);
    // Text that is copied from a document may come with a picture of itself.
    const groups = event.clipboardData.files[0]?.type === "image/png" ? [] : transferred(event.clipboardData);
    if (groups.length === 0) return;
    take(event);
    open(groups);
  });
  first("keydown", (event) => {
    const [command, isTyping] = [event.ctrlKey || event.metaKey, event.target !== element("board")];
    if (inbox.takesKey(event.key, command, event.shiftKey, isTyping)) event.preventDefault();
  });
  // egui would take these for a mouse's, before it hears that they are fingers.
  first("pointerdown", (event) => event.pointerType === "touch" && event.stopPropagation());
  first("pointerup", (event) => event.isPrimary || event.stopPropagation());
  first("beforeunload", (event) => inbox.hasUnsavedWork() && event.preventDefault());
  // A link that differs only after its # does not load the page by itself.
  first("hashchange", () => location.reload());
  element("chooser").onchange = ({ target }) => target.files.length > 0 && open([listed(target.files)]);
  followPixelRatio();
  element("notice").hidden = true;
  element("board").focus();
}

/** No event tells of every change: there is none when only an emulated screen's ratio changes. */
function followPixelRatio() {
  let ratio = devicePixelRatio;
  setInterval(() => {
    if (ratio !== devicePixelRatio) inbox?.redraw();
    ratio = devicePixelRatio;
  }, 500);
}

/**
 * eframe sizes the canvas by the screen's own pixels. That is wrong where a browser emulates another screen.
 * @param {number} most The pixels that a side may have.
 * @returns {Float32Array} Its width and height in CSS pixels.
 */
export function fitCanvas(most) {
  const board = element("board");
  for (const [side, length] of [["width", board.clientWidth], ["height", board.clientHeight]]) {
    const pixels = Math.min(Math.round(length * devicePixelRatio), most);
    if (Math.abs(board[side] - pixels) > devicePixelRatio || board[side] > most) board[side] = pixels;
  }
  return Float32Array.of(board.width / devicePixelRatio, board.height / devicePixelRatio);
}

/** @param {boolean} isFolder */
export function choose(isFolder) {
  Object.assign(element("chooser"), { webkitdirectory: isFolder, value: "" }).click();
}

/** @param {boolean} opens Whether the text is to replace the board. */
export function readClipboard(opens) {
  navigator.clipboard.readText().then(
    (text) => paste(text, opens),
    () => inbox?.complain("the browser did not let the page read the clipboard; allow that, or paste with Ctrl+V"),
  );
}

/**
 * Some browsers allow this only within a click, so the user may be asked for one.
 * @param {string} text
 * @param {() => void} [onCopied]
 */
export function copy(text, onCopied) {
  const write = () => navigator.clipboard.writeText(text).then(onCopied);
  write().catch(() => {
    element("copied").value = text;
    element("copy").onclick = () => write().catch(() => inbox?.complain("the browser did not let the page copy"));
    element("copying").showModal();
    element("copied").select();
  });
}

/** @type {() => string} The query and the fragment. */
export const address = () => location.search + location.hash;

/** @type {(address: string) => void} */
export const share = (address) => copy(new URL(address, location.href).href, () => inbox?.notify("Copied a link to this board"));

/** Removes an option from the address, so that a reload does not apply it again. @param {string} name */
export function removeOption(name) {
  const url = new URL(location.href);
  if (!url.searchParams.has(name)) return;
  url.searchParams.delete(name);
  history.replaceState(null, "", url);
}

export function toggleFullscreen() {
  const changing = document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen?.();
  (changing ?? Promise.reject()).catch(() => inbox?.complain("the browser did not let the page fill the screen"));
}

/** @type {() => boolean} */
export const isTouchScreen = () => matchMedia("(pointer: coarse)").matches;

/** @type {() => boolean} */
export const isSmallScreen = () => Math.min(innerWidth, innerHeight) < 500;

/** These two throw where the user has turned storage off. @type {() => string | null} */
export const readSettings = () => localStorage.getItem(SETTINGS_KEY);

/** @type {(json: string) => void} */
export const writeSettings = (json) => localStorage.setItem(SETTINGS_KEY, json);

/**
 * @param {string} text
 * @param {boolean} isChanging A screen reader is not to read out each generation.
 */
export function setStatus(text, isChanging) {
  Object.assign(element("status"), { ariaLive: isChanging ? "off" : "polite", textContent: text });
}

/**
 * Shows that the board is on its way.
 * @param {string} text
 * @param {number} [fraction]
 */
export function showProgress(text, fraction) {
  element("what").textContent = text;
  if (fraction === undefined) element("progress").removeAttribute("value");
  else element("progress").value = fraction;
}

/**
 * Shows, in place of the board, why there is none. The first reason stands.
 * @param {string} what
 * @param {string} remedy
 */
export function showFailure(what, remedy) {
  if (element("progress").hidden) return;
  inbox = undefined;
  [element("what").textContent, element("remedy").textContent] = [what, remedy];
  [element("notice").hidden, element("progress").hidden, element("reload").hidden] = [false, true, false];
  element("reload").onclick = () => location.reload();
  setStatus(`${what} ${remedy}`, false);
}

export function showNoWebGpu() {
  showFailure(
    "teralife runs on your graphics card through WebGPU, and this browser does not offer it.",
    isSecureContext
      ? "Use a current Chrome, Edge, Firefox or Safari, with hardware acceleration turned on in its settings. " +
          "The desktop program needs no browser."
      : "Browsers offer it only to pages from https:// or localhost, so open this one from there.",
  );
}
