// Loads MathJax on first use. `make book` typesets the pages in advance, so reading one
// downloads no typesetter; a page from a plain `jupyter-book build` is typeset here.
//
// Other scripts call MathJax.typesetPromise(elements) whether or not it has loaded.
(() => {
  "use strict";

  const scriptUrl = new URL("mathjax/tex-chtml.js", document.currentScript.src);
  let typesetNow; // MathJax's own typesetPromise, once it has loaded
  let queue = Promise.resolve();

  async function loadMathJax() {
    await new Promise((resolve, reject) => {
      const script = document.createElement("script");
      script.src = scriptUrl;
      script.onload = resolve;
      script.onerror = () => reject(new Error(`Could not load ${scriptUrl}`));
      document.head.append(script);
    });
    await window.MathJax.startup.promise;
    typesetNow = window.MathJax.typesetPromise;
    window.MathJax.typesetPromise = enqueueTypeset;
  }

  // Calls run one at a time: concurrent ones break the autoloading of TeX extensions.
  function enqueueTypeset(elements) {
    const result = queue.then(async () => {
      if (!typesetNow) await loadMathJax();
      return typesetNow(elements);
    });
    queue = result.catch(() => {}); // the caller handles the error; later calls still run
    return result;
  }

  // MathJax reads this object as its configuration, then replaces it with its own API.
  window.MathJax = {
    // Without noundefined, an unknown command is an error that the browser tests detect.
    tex: { packages: { "[-]": ["noundefined"] } },
    // book.css sets the size, which typeset.mjs could not measure from the text font.
    chtml: { matchFontHeight: false },
    startup: { typeset: false },
    typesetClear() {},
    typesetPromise: enqueueTypeset,
  };

  /** Resolves when the formulas in the page's HTML are all typeset. */
  window.pageTypeset = new Promise((resolve) => {
    document.addEventListener("DOMContentLoaded", () => {
      const pending = [...document.querySelectorAll(".math:not(:has(mjx-container))")];
      resolve(pending.length > 0 && window.MathJax.typesetPromise(pending));
    });
  });
})();
