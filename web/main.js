// Downloads the module, shows how far that has come, and starts it.

import { showError, showFailure, showNoWebGpu, showProgress } from "./page.js";
import { loadRecoveryCopies } from "./recovery.js";
import load, { start } from "./teralife.js";

/** @returns {Promise<Response>} */
async function download() {
  const response = await fetch(new URL("teralife_bg.wasm", import.meta.url));
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  // The response's own length is that of the compressed bytes, so the build puts the real one in the page.
  const total = Number(document.body.dataset.bytes);
  let done = 0;
  const counter = new TransformStream({
    transform(/** @type {Uint8Array} */ chunk, /** @type {TransformStreamDefaultController} */ out) {
      showProgress("Loading…", (done += chunk.length) / total);
      out.enqueue(chunk);
    },
  });
  // It is compiled as it arrives, which takes this type, whatever the server calls it.
  return new Response(response.body.pipeThrough(counter), { headers: { "Content-Type": "application/wasm" } });
}

/** @param {unknown} error */
function noteCrash(error) {
  if (!(error instanceof WebAssembly.RuntimeError)) return;
  showFailure(
    "teralife has stopped, most likely because this tab ran out of memory.",
    "Reload the page. The desktop program holds larger patterns.",
  );
}

document.body.dataset.started = "true";
addEventListener("error", ({ error }) => noteCrash(error));
addEventListener("unhandledrejection", ({ reason }) => noteCrash(reason));
if (navigator.gpu) {
  // Where storage is turned off, the first copy's failure says so.
  const recovery = loadRecoveryCopies((cause) => showError(`cannot keep a recovery copy: ${cause}`)).catch(() => {});
  await Promise.all([load({ module_or_path: download() }), recovery]).then(
    () => start(document.getElementById("board")),
    (error) => showFailure(`teralife could not be loaded: ${error.message}.`, "Check the connection, and reload the page."),
  );
} else {
  showNoWebGpu();
}
