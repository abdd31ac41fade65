// The derivation form: its examples, its stored draft, and a problem in the URL fragment.
(() => {
  "use strict";

  const { storage, showVerdict, showNotice, connectForm } = window.pcalibMarker;
  const STORAGE_ID = "derivation";
  const FRAGMENT_PREFIX = "#problem=";
  const FIELD_NAMES = ["symbols", "hypotheses", "steps"];
  const TIMEOUT_SECONDS = 40;
  const MAX_ROW_COUNT = 14;
  const form = document.querySelector(".derivation-form");

  const readProblem = () =>
    Object.fromEntries(FIELD_NAMES.map((name) => [name, form.elements[name].value]));

  const discardCheck = connectForm(form, {
    timeoutSeconds: TIMEOUT_SECONDS,
    getRequest: () => ({ needsSympy: true, payload: { derivation: readProblem() } }),
    onChange(reply) {
      storage.write(STORAGE_ID, { problem: readProblem(), reply });
      // Otherwise a reload would replace the edited text with the link's.
      if (location.hash.startsWith(FRAGMENT_PREFIX)) {
        history.replaceState(history.state, "", location.pathname + location.search);
      }
    },
  });

  function isProblem(problem) {
    return (
      typeof problem?.steps === "string" &&
      FIELD_NAMES.every((name) => typeof (problem[name] ?? "") === "string")
    );
  }

  function showProblem(problem) {
    discardCheck();
    showVerdict(form, null);
    for (const name of FIELD_NAMES) {
      const area = form.elements[name];
      area.value = problem[name] ?? "";
      area.rows = Math.min(area.value.split("\n").length + 1, MAX_ROW_COUNT);
    }
  }

  function showFragment() {
    if (!location.hash.startsWith(FRAGMENT_PREFIX)) return;
    try {
      const text = decodeURIComponent(location.hash.slice(FRAGMENT_PREFIX.length));
      const problem = JSON.parse(text);
      if (!isProblem(problem)) throw new TypeError("The problem needs text fields.");
      showProblem(problem);
    } catch {
      showNotice(
        form,
        "error",
        "The derivation in this link is incomplete or damaged.",
      );
    }
  }

  for (const button of form.querySelectorAll("[data-problem]")) {
    button.addEventListener("click", () =>
      showProblem(JSON.parse(button.dataset.problem)),
    );
  }
  const entry = storage.read(STORAGE_ID);
  if (isProblem(entry?.problem)) {
    showProblem(entry.problem);
    if (Array.isArray(entry.reply?.message)) showVerdict(form, entry.reply);
  }
  addEventListener("hashchange", showFragment);
  showFragment();
})();
