// What the answer forms and the derivation form share: storage, verdicts, submission.
(() => {
  "use strict";

  // Two books on one origin keep separate answers. Change "v1" if the entries change.
  const siteRoot = new URL("../..", document.currentScript.src).pathname;
  const STORAGE_PREFIX = `pcalib:v1:${siteRoot}:`;
  const INDENT = "    ";

  /** Runs `action` on localStorage, which may be blocked, full, or hold other data. */
  function useStorage(action) {
    try {
      return action(localStorage);
    } catch {
      return undefined;
    }
  }

  const storage = {
    read: (id) => useStorage((items) => JSON.parse(items.getItem(STORAGE_PREFIX + id))),
    write: (id, entry) =>
      useStorage((items) => items.setItem(STORAGE_PREFIX + id, JSON.stringify(entry))),
    remove: (id) => useStorage((items) => items.removeItem(STORAGE_PREFIX + id)),
    listIds: () =>
      (useStorage(Object.keys) ?? [])
        .filter((key) => key.startsWith(STORAGE_PREFIX))
        .map((key) => key.slice(STORAGE_PREFIX.length)),
  };

  function createElement(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children); // strings become text nodes
    return element;
  }

  function createSegment([kind, text]) {
    if (kind === "math") return createElement("span", "answer-math", `\\(${text}\\)`);
    return kind === "code" ? createElement("code", "", text) : String(text);
  }

  /** Shows a reply of service.py, or a plain notice, or nothing. */
  function showVerdict(form, reply) {
    const box = form.querySelector("[role=status]");
    window.MathJax.typesetClear([box]);
    box.dataset.status = reply?.status ?? "";
    box.replaceChildren();
    if (!reply) return;
    const { heading = "", subject = [], message, output } = reply;
    const verdict = [createElement("strong", "", heading), " "];
    box.append(
      createElement("p", "", ...verdict, ...message.map(createSegment)),
      ...subject.map((line) =>
        createElement("p", "answer-echo", ...line.map(createSegment)),
      ),
    );
    if (output) box.append(createElement("pre", "", output));
    // Only these spans are typeset, so TeX delimiters in other text stay text.
    const formulas = [...box.querySelectorAll(".answer-math")];
    if (formulas.length > 0)
      window.MathJax.typesetPromise(formulas).catch(console.warn);
  }

  function showNotice(form, status, text) {
    showVerdict(form, { status, message: [["text", text]] });
  }

  /** Enter keeps the indentation of a line of code, and adds a level after a colon. */
  function insertIndentedLine(area) {
    const line = area.value.slice(0, area.selectionStart).split("\n").at(-1);
    const indent = line.match(/^ */)[0] + (line.trimEnd().endsWith(":") ? INDENT : "");
    document.execCommand("insertText", false, `\n${indent}`); // keeps the undo history
  }

  /**
   * Makes `form` send `getRequest()` to the worker. `onChange` gets each verdict, and
   * null after an edit. Returns a function that discards a check in progress.
   */
  function connectForm(form, { getRequest, timeoutSeconds, isCode, onChange }) {
    const button = form.querySelector("[type=submit]");
    let controller;

    function discardCheck() {
      controller?.abort();
      controller = undefined;
      button.textContent = "Check";
    }

    async function submit() {
      const own = (controller = new AbortController());
      const request = getRequest();
      button.textContent = "Stop";
      try {
        const reply = await window.pcalibMarker.mark(request, {
          timeoutSeconds,
          signal: own.signal,
          onProgress: (text) => showNotice(form, "pending", text || "Checking…"),
        });
        // A verdict must never stand beside text that it did not mark.
        const isCurrent = JSON.stringify(getRequest()) === JSON.stringify(request);
        showVerdict(form, isCurrent ? reply : null);
        if (isCurrent) onChange(reply);
      } catch (error) {
        if (!own.signal.aborted) showNotice(form, "error", error.message);
      }
      if (controller === own) {
        controller = undefined;
        button.textContent = "Check";
      }
    }

    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!controller) {
        submit();
      } else if (event.submitter) {
        discardCheck();
        showNotice(form, "error", "Stopped.");
      }
    });
    form.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      const { target, ctrlKey, metaKey, shiftKey } = event;
      if (!target.matches("input, textarea")) return;
      if (target.matches("input") || ctrlKey || metaKey || shiftKey) {
        event.preventDefault();
        form.requestSubmit(); // with no submitter, so a second Enter is not Stop
      } else if (isCode) {
        event.preventDefault();
        insertIndentedLine(target);
      }
    });
    form.addEventListener("input", () => {
      if (!controller) showVerdict(form, null);
      onChange(null);
    });
    // Python loads while the student types. A failure is reported on submission.
    const preload = () =>
      window.pcalibMarker.mark({ ...getRequest(), payload: null }).catch(() => {});
    form.addEventListener("input", preload, { once: true });
    return discardCheck;
  }

  Object.assign(window.pcalibMarker, { storage, showVerdict, showNotice, connectForm });
})();
