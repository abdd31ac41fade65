// The worker: runs pcalib on Pyodide, and handles one request at a time.
//
// It posts {progress} while it loads, {isRunning} before it calls Python, and then
// {reply} or {error}.
"use strict";

const SITE_PACKAGES = "/packages";
const downloads = new Map();
let downloadedBytes = 0;
let isLoading = false;
let starting;
let hasSympy = false;

function reportProgress() {
  const megabytes = (downloadedBytes / 1e6).toFixed(0);
  if (isLoading) postMessage({ progress: `Loading Python (${megabytes} MB so far)…` });
}

/** Fetches a file beside this script once, revalidating any cached copy. */
function download(path) {
  if (!downloads.has(path)) {
    const bytes = readResponse(path);
    bytes.catch(() => {}); // reported where it is awaited
    downloads.set(path, bytes);
  }
  return downloads.get(path);
}

async function readResponse(path) {
  const response = await fetch(path, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${path} returned status ${response.status}`);
  const counter = new TransformStream({
    transform(chunk, controller) {
      const before = Math.round(downloadedBytes / 1e6);
      downloadedBytes += chunk.length;
      if (Math.round(downloadedBytes / 1e6) > before) reportProgress();
      controller.enqueue(chunk);
    },
  });
  return new Uint8Array(
    await new Response(response.body.pipeThrough(counter)).arrayBuffer(),
  );
}

async function startPython() {
  const archives = ["runtime/numpy.zip", "runtime/pcalib.zip"].map(download);
  const { loadPyodide } = await import("./runtime/pyodide.mjs");
  const pyodide = await loadPyodide({ env: { PYTHONPATH: SITE_PACKAGES } });
  // Extension modules and answer keys must be real files, so these two are unpacked.
  for (const archive of await Promise.all(archives)) {
    pyodide.unpackArchive(archive, "zip", { extractDir: SITE_PACKAGES });
  }
  pyodide.runPython("import importlib, sys; importlib.invalidate_caches()");
  return { pyodide, service: pyodide.pyimport("service") };
}

async function installSympy(pyodide) {
  if (hasSympy) return;
  reportProgress();
  pyodide.FS.writeFile("/sympy.zip", await download("runtime/sympy.zip"));
  pyodide.runPython("sys.path.append('/sympy.zip'); import pcalib.practice.formulas");
  hasSympy = true;
}

async function handleRequest({ needsSympy, variablesPath, payload }) {
  isLoading = true;
  if (!starting) reportProgress();
  starting ??= startPython();
  if (needsSympy) download("runtime/sympy.zip");
  const bytes = variablesPath && (await download(variablesPath));
  const variables = bytes ? new TextDecoder().decode(bytes) : "{}";
  const { pyodide, service } = await starting;
  if (needsSympy) await installSympy(pyodide);
  isLoading = false;
  if (!payload) return null; // a request that only preloads
  postMessage({ isRunning: true });
  const reply = JSON.parse(service.handle_request(JSON.stringify(payload), variables));
  if (!reply.needsSympy) return reply;
  if (hasSympy) throw new Error("SymPy could not be imported");
  return handleRequest({ needsSympy: true, variablesPath, payload });
}

addEventListener("message", async ({ data }) => {
  try {
    postMessage({ reply: await handleRequest(data) });
  } catch (error) {
    postMessage({ error: String(error.message).trim().split("\n").at(-1) });
  }
});
