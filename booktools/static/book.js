// Folds, scroll position, the phone's drawers, and horizontal overflow.
(() => {
  "use strict";

  const article = document.querySelector("article.bd-article");
  if (!article) return; // the search page

  const SCROLL_CONTAINERS =
    "pre, div.math, div.math > mjx-container, .wide, .text_html, " +
    ".pst-scrollable-table-container";
  const SAVE_DELAY_MS = 200; // Safari allows 100 calls of replaceState in 10 s
  const folds = [...article.querySelectorAll("details")];

  /** Open the folds around the URL fragment's element, and scroll to it. */
  function revealTarget() {
    const target = document.getElementById(location.hash.slice(1));
    if (!target) return;
    // Docutils emits a section's additional ids as empty spans at its start.
    const section = target.matches("section > span") ? target.parentElement : target;
    section.querySelector(":scope > details.fold")?.setAttribute("open", "");
    for (let node = target; node; node = node.parentElement) {
      if (node instanceof HTMLDetailsElement) node.open = true;
    }
    target.scrollIntoView({ behavior: "instant" });
  }

  // Each history entry stores its own view, so Back and Reload can restore it.
  let saveTimer;

  function saveView() {
    clearTimeout(saveTimer);
    const openFolds = folds.map((fold) => fold.open);
    history.replaceState({ ...history.state, view: { openFolds, scrollY } }, "");
  }

  function scheduleSave() {
    clearTimeout(saveTimer);
    saveTimer = setTimeout(saveView, SAVE_DELAY_MS);
  }

  /** Restore `view`; if it is absent or from another build, go to the fragment. */
  function showView(view) {
    if (view?.openFolds.length !== folds.length) return revealTarget();
    for (const [index, fold] of folds.entries()) fold.open = view.openFolds[index];
    scrollTo({ top: view.scrollY, behavior: "instant" });
  }

  // MathJax cannot break a line, so an inline formula wider than its paragraph scrolls.
  // A scroll container needs a tabindex to be operable by keyboard.
  function markOverflow() {
    const inlineFormulas = [...article.querySelectorAll("span.math")]
      .filter((formula) => formula.checkVisibility())
      .map((formula) => [
        formula,
        (formula.querySelector("mjx-math")?.offsetWidth ?? 0) >
          formula.closest("p, li, dd, td, th, div").clientWidth,
      ]);
    for (const [formula, isWide] of inlineFormulas) {
      formula.classList.toggle("wide", isWide);
    }
    const containers = [...article.querySelectorAll(SCROLL_CONTAINERS)]
      .filter((element) => element.checkVisibility())
      .map((element) => [element, element.scrollWidth > element.clientWidth + 1]);
    for (const [element, overflows] of containers) {
      element.classList.toggle("scrolls", overflows);
      if (overflows) element.tabIndex = 0;
    }
  }

  // MyST-NB gives a hidden cell's summary an aria-label that differs from its text.
  for (const summary of article.querySelectorAll("details.hide > summary")) {
    summary.removeAttribute("aria-label");
  }

  // Docutils gives references a deprecated role that a list may not contain.
  for (const entry of article.querySelectorAll("[role=doc-biblioentry]")) {
    entry.setAttribute("role", "listitem");
  }

  let closedBeforePrint = [];
  addEventListener("beforeprint", () => {
    closedBeforePrint = [...article.querySelectorAll("details:not([open])")];
    for (const fold of closedBeforePrint) fold.open = true;
  });
  addEventListener("afterprint", () => {
    for (const fold of closedBeforePrint) fold.open = false;
  });

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!link) return;
    saveView();
    // Closing a drawer refocuses its button and can scroll, so close it first.
    link.closest("dialog")?.close();
    // A link to the current fragment fires no hashchange event.
    if (link.hash && link.href === location.href) revealTarget();
  });
  addEventListener("hashchange", () => showView(history.state?.view));
  addEventListener("scroll", scheduleSave, { passive: true });
  article.addEventListener("toggle", scheduleSave, { capture: true });

  // Images, figures and late typesetting move the content, so the view is applied twice,
  // unless the reader has started to use the page in between.
  const initialView = history.state?.view;
  let hasUserInput = false;
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(type, () => (hasUserInput = true), { once: true, passive: true });
  }
  showView(initialView);
  // Sphinx's search highlighter empties history.state before this listener runs.
  addEventListener("DOMContentLoaded", () =>
    history.replaceState({ view: initialView }, ""),
  );

  addEventListener("load", async () => {
    await window.pageTypeset;
    await document.fonts.ready;
    // A link that contains only a formula would have no accessible name.
    for (const formula of article.querySelectorAll("a mjx-container")) {
      const link = formula.closest("a");
      if (link.textContent === formula.textContent)
        link.ariaLabel = formula.textContent;
    }
    markOverflow();
    new ResizeObserver(() => requestAnimationFrame(markOverflow)).observe(article);
    if (!hasUserInput) showView(initialView);
    document.documentElement.dataset.ready = "";
  });
})();
