// The answer fields of a page, their stored state, and the progress table.
(() => {
  "use strict";

  const { storage, showVerdict, connectForm } = window.pcalibMarker;
  const ID_PREFIX = "answers/";
  const CODE_TIMEOUT_SECONDS = 10;
  const FORMULA_TIMEOUT_SECONDS = 40; // the prover's own limit applies to each slip too
  const progress = document.querySelector(".answer-progress");
  const resetters = [];

  const listAnswerIds = () =>
    storage.listIds().filter((id) => id.startsWith(ID_PREFIX));

  function updateProgress() {
    const rightKeys = new Set(
      listAnswerIds()
        .map(storage.read)
        .filter((entry) => entry?.reply?.status === "right")
        .map((entry) => entry.key),
    );
    for (const row of progress.querySelectorAll("[data-keys]")) {
      const keys = row.dataset.keys.split(" ");
      const count = `${keys.filter((key) => rightKeys.has(key)).length} of ${keys.length}`;
      row.querySelector("td").textContent = count;
      if ("current" in row.dataset) {
        const summary = `Your progress: ${count} right on this page`;
        progress.querySelector("summary").textContent = summary;
      }
    }
  }

  function connectAnswer(form) {
    const { page, label, name, kind, key, variables } = form.dataset;
    const id = `${ID_PREFIX}${page}/${label}/${name}`;
    const field = form.elements.answer;
    const isCode = field.matches("textarea");
    const discardCheck = connectForm(form, {
      isCode,
      timeoutSeconds: isCode ? CODE_TIMEOUT_SECONDS : FORMULA_TIMEOUT_SECONDS,
      getRequest: () => ({
        needsSympy: kind === "formula",
        variablesPath: variables && `questions/${label}.${variables}.json`,
        payload: { answer: { page, label, name, text: field.value } },
      }),
      onChange(reply) {
        storage.write(id, { text: field.value, key, reply });
        updateProgress();
      },
    });
    resetters.push(() => {
      discardCheck();
      form.reset();
      showVerdict(form, null);
    });
    const entry = storage.read(id);
    if (typeof entry?.text !== "string") return;
    field.value = entry.text;
    // A verdict holds only for the key that gave it.
    if (entry.key === key && Array.isArray(entry.reply?.message)) {
      showVerdict(form, entry.reply);
    }
  }

  function clearAnswers({ target }) {
    const isAll = target.dataset.clear === "all";
    if (!confirm(`Delete your answers on ${isAll ? "all pages" : "this page"}?`))
      return;
    const prefix = isAll ? ID_PREFIX : `${ID_PREFIX}${progress.dataset.page}/`;
    listAnswerIds()
      .filter((id) => id.startsWith(prefix))
      .forEach(storage.remove);
    for (const reset of resetters) reset();
    updateProgress();
  }

  document.querySelectorAll(".answer-form").forEach(connectAnswer);
  for (const button of progress.querySelectorAll("[data-clear]")) {
    button.addEventListener("click", clearAnswers);
  }
  addEventListener("storage", updateProgress); // an answer in another tab
  updateProgress();
})();
