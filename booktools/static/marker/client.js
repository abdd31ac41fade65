// Owns the worker: starts it on first use, queues requests, and ends it on a timeout.
(() => {
  "use strict";

  const workerUrl = new URL("worker.js", document.currentScript.src);
  const FILE_URL_MESSAGE =
    "A page opened from the disk cannot start Python. In the book's directory, run " +
    "python -m http.server --bind 127.0.0.1 --directory _build/html and open the " +
    "address that it prints.";
  let worker;
  let queue = Promise.resolve();
  let lastProgress = "";
  const progressListeners = new Set();

  function reportProgress(text) {
    lastProgress = text;
    for (const listener of progressListeners) listener(text);
  }

  function sendRequest(request, timeoutSeconds, signal) {
    signal?.throwIfAborted();
    if (location.protocol === "file:") throw new Error(FILE_URL_MESSAGE);
    worker ??= new Worker(workerUrl, { type: "module" });
    return new Promise((resolve, reject) => {
      let timer;
      const finish = () => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
        reportProgress("");
      };
      // Python cannot be interrupted, so the next request starts a new worker.
      const terminate = (error) => {
        finish();
        worker.terminate();
        worker = undefined;
        reject(error);
      };
      const abort = () => terminate(signal.reason);
      const fail = (cause) =>
        terminate(
          new Error(`Python failed: ${cause}. Check the connection, and try again.`),
        );
      signal?.addEventListener("abort", abort);
      worker.onerror = (event) => {
        event.preventDefault();
        fail(event.message ?? "its script did not load");
      };
      worker.onmessage = ({ data }) => {
        clearTimeout(timer);
        if ("progress" in data) {
          reportProgress(data.progress);
        } else if ("isRunning" in data) {
          reportProgress("");
          const error = new Error(
            `Stopped after ${timeoutSeconds} seconds. Look for an endless loop, or ` +
              "try a simpler form.",
          );
          timer = setTimeout(() => terminate(error), 1000 * timeoutSeconds);
        } else if ("error" in data) {
          fail(data.error);
        } else {
          finish();
          resolve(data.reply);
        }
      };
      worker.postMessage(request);
    });
  }

  /** Resolves to the reply of service.py, after all earlier requests have ended. */
  async function mark(request, { timeoutSeconds, signal, onProgress } = {}) {
    const result = queue.then(() => sendRequest(request, timeoutSeconds, signal));
    queue = result.catch(() => {});
    if (!onProgress) return result;
    progressListeners.add(onProgress);
    onProgress(lastProgress);
    const aborted = new Promise((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
    });
    try {
      return await Promise.race([result, aborted]);
    } finally {
      progressListeners.delete(onProgress);
    }
  }

  window.pcalibMarker = { mark };
})();
