// Works round the differences between browsers' WebGPU devices. src/platform/web/page.rs calls this.
// @ts-check

const POLL_INTERVAL_MS = 4;

/**
 * Firefox reports finished work on a timer of 100 ms, or when more is submitted. This submits while anything waits.
 * @param {GPUQueue} queue
 */
function pollWhileWaiting(queue) {
  let waitingCount = 0;
  /** @type {number | undefined} */
  let timer;
  /** @type {<T>(wait: (...values: any[]) => Promise<T>) => (...values: any[]) => Promise<T>} */
  const addPolling = (wait) =>
    /** @this {unknown} */
    function (...values) {
      const result = wait.apply(this, values);
      if (waitingCount++ === 0) timer = setInterval(() => queue.submit([]), POLL_INTERVAL_MS);
      return result.finally(() => --waitingCount === 0 && clearInterval(timer));
    };
  GPUQueue.prototype.onSubmittedWorkDone = addPolling(GPUQueue.prototype.onSubmittedWorkDone);
  GPUBuffer.prototype.mapAsync = addPolling(GPUBuffer.prototype.mapAsync);
}

/**
 * @param {GPUDevice} device
 * @param {(message: string) => void} onError
 */
export function watchDevice(device, onError) {
  // Safari 26 never calls the handler that wgpu sets, and wgpu's handler panics on a GPUInternalError.
  device.onuncapturederror = null;
  device.addEventListener("uncapturederror", ({ error }) => onError(error.message));
  if (navigator.userAgent.includes("Firefox/")) pollWhileWaiting(device.queue);
}
