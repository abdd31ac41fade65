// Ranks the entries that booktools/search.py wrote, and lists them on the search page.
/* global searchEntries, Stemmer, stopwords */
(() => {
  "use strict";

  const MAX_RESULTS = 30;
  const SNIPPET_LENGTH = 220;
  const SNIPPET_CONTEXT_WORDS = 8;
  const MAX_QUERY_LENGTH = 200;
  // Okapi BM25's usual parameters, and the weight of each field.
  const BM25_K1 = 1.2;
  const BM25_B = 0.75;
  const WEIGHTS = { title: 3, text: 1, keywords: 0.3, page: 0.3 };
  const TYPICAL_TITLE_LENGTH = 5;
  const PREFIX_WEIGHT = 0.4;
  const FORMULA = /\ue000([^\ue001]*)\ue001/g;
  const WORD = /[\p{L}\p{N}_]+(?:\.\d+)?/gu;
  // "exercise 7.3", "ex7.3", "fig. p4.1", "7.3"; any text may follow.
  const NUMBERED_NAME =
    /^(?:(?<word>[a-z]{2,})\.?\s*)?(?<number>(?:[a-z]\.?)?\d+(?:\.\d+)?)/;
  // Any prefix of a kind, such as "prop", is accepted as well.
  const ABBREVIATIONS = new Map([
    ["thm", "theorem"],
    ["question", "problem"],
  ]);

  const stemmer = new Stemmer();
  const stems = new Map();

  /** Return the stem of `word`, without case, accents or American spelling. */
  function getStem(word) {
    if (!stems.has(word)) {
      const normalized = word
        .toLowerCase()
        .normalize("NFKD")
        .replace(/\p{M}/gu, "")
        .replace(/(?<=\w{3})([iy])s(e[sd]?|ing|ations?)$/, "$1z$2")
        .replace(/^center/, "centr");
      stems.set(word, stemmer.stemWord(normalized));
    }
    return stems.get(word);
  }

  function tokenize(text) {
    return (text.match(WORD) ?? []).map(getStem);
  }

  const documents = searchEntries.map((entry) => ({
    entry,
    terms: Object.fromEntries(
      Object.keys(WEIGHTS).map((field) => [field, tokenize(entry[field])]),
    ),
  }));
  const meanTextLength =
    documents.reduce((sum, { terms }) => sum + terms.text.length, 0) / documents.length;

  /** Return the entries named by a query such as "Exercise 7.3", "thm 6" or "7.3". */
  function findByName(query) {
    const match = NUMBERED_NAME.exec(query.toLowerCase());
    if (!match) return [];
    const { word = "", number } = match.groups;
    const kind = ABBREVIATIONS.get(word) ?? word;
    const sameNumber = searchEntries.filter(({ name }) =>
      name.toLowerCase().endsWith(` ${number}`),
    );
    const sameKind = sameNumber.filter(({ name }) =>
      name.toLowerCase().startsWith(kind),
    );
    // Results share one counter, so "Theorem 2.1" can only mean Proposition 2.1.
    const resultKinds = /^(theorem|proposition|lemma|corollary)\b/i;
    return sameKind.length > 0 || !resultKinds.test(kind)
      ? sameKind
      : sameNumber.filter(({ name }) => resultKinds.test(name));
  }

  /** Return 1 if `term` is `queryTerm`, PREFIX_WEIGHT if it extends it, or else 0. */
  function getMatchWeight(term, queryTerm) {
    if (term === queryTerm) return 1;
    return queryTerm.length >= 3 && term.startsWith(queryTerm) ? PREFIX_WEIGHT : 0;
  }

  /** Return the score of `queryTerm` in each document. */
  function scoreTerm(queryTerm) {
    const scores = documents.map(({ terms }) => {
      let score = 0;
      for (const [field, weight] of Object.entries(WEIGHTS)) {
        let frequency = 0;
        for (const term of terms[field]) frequency += getMatchWeight(term, queryTerm);
        const length =
          terms[field].length /
          (field === "title" ? TYPICAL_TITLE_LENGTH : meanTextLength);
        score +=
          (weight * frequency) / (frequency + BM25_K1 * (1 - BM25_B + BM25_B * length));
      }
      return score;
    });
    const matchCount = scores.filter((score) => score > 0).length;
    const inverseFrequency = Math.log(1 + documents.length / (matchCount + 0.5));
    return scores.map((score) => score * inverseFrequency);
  }

  /** Return the entries that match the most `queryTerms`, best first. */
  function findByText(queryTerms) {
    const scoresByTerm = queryTerms.map(scoreTerm);
    const matches = documents.map(({ entry }, index) => {
      const scores = scoresByTerm
        .map((termScores) => termScores[index])
        .filter(Boolean);
      return {
        entry,
        termCount: scores.length,
        score: scores.reduce((a, b) => a + b, 0),
      };
    });
    const requiredCount = Math.max(1, ...matches.map(({ termCount }) => termCount));
    return matches
      .filter(({ termCount }) => termCount === requiredCount)
      .sort((a, b) => b.score - a.score)
      .map(({ entry }) => entry);
  }

  function isMatch(word, queryTerms) {
    return queryTerms.some((queryTerm) => getMatchWeight(getStem(word), queryTerm) > 0);
  }

  /** Return about SNIPPET_LENGTH characters of `text`, from before its first match. */
  function makeSnippet(text, queryTerms) {
    const chunks = text.match(/(?:\ue000[^\ue001]*\ue001|\S)+/g) ?? []; // formulas stay whole
    const firstMatch = chunks.findIndex((chunk) =>
      chunk
        .replace(FORMULA, " ")
        .match(WORD)
        ?.some((word) => isMatch(word, queryTerms)),
    );
    const start =
      firstMatch > 2 * SNIPPET_CONTEXT_WORDS ? firstMatch - SNIPPET_CONTEXT_WORDS : 0;
    let end = start;
    for (let length = 0; end < chunks.length && length < SNIPPET_LENGTH; end++) {
      length += chunks[end].replace(FORMULA, "xxxx").length + 1;
    }
    const snippet = chunks.slice(start, end).join(" ");
    return (start > 0 ? "… " : "") + snippet + (end < chunks.length ? " …" : "");
  }

  function createElement(tag, className, ...children) {
    const element = Object.assign(document.createElement(tag), { className });
    element.append(...children);
    return element;
  }

  /** Return nodes for `text`, with its formulas ready to typeset and matches marked. */
  function renderText(text, queryTerms) {
    return text.split(FORMULA).flatMap((part, index) => {
      if (index % 2) return createElement("span", "search-math", `\\(${part}\\)`);
      return part
        .split(new RegExp(`(${WORD.source})`, "u"))
        .map((word) =>
          isMatch(word, queryTerms) ? createElement("mark", "", word) : word,
        );
    });
  }

  function renderResult(entry, queryTerms) {
    const link = createElement("a", "", ...renderText(entry.title, []));
    link.href = entry.url;
    const item = createElement("li", "", link);
    if (entry.page !== entry.title) {
      item.append(createElement("div", "search-page", ...renderText(entry.page, [])));
    }
    const isTitleMatch = entry.title
      .match(WORD)
      ?.some((word) => isMatch(word, queryTerms));
    const snippet = renderText(
      makeSnippet(entry.text, isTitleMatch ? [] : queryTerms),
      queryTerms,
    );
    item.append(createElement("p", "search-snippet", ...snippet));
    return item;
  }

  async function showResults(query) {
    const words = query.match(WORD) ?? [];
    const keywords = words.filter((word) => !stopwords.includes(word.toLowerCase()));
    const queryTerms = [...new Set((keywords.length ? keywords : words).map(getStem))];
    const named = findByName(query);
    const entries = [...new Set([...named, ...findByText(queryTerms)])];
    const list = document.querySelector("#search-results");
    list.append(
      ...entries
        .slice(0, MAX_RESULTS)
        .map((entry) => renderResult(entry, named.includes(entry) ? [] : queryTerms)),
    );
    const count = entries.length;
    document.querySelector("#search-status").textContent =
      count === 0
        ? `Nothing matches “${query}”.`
        : `${count} ${count === 1 ? "result" : "results"} for “${query}”` +
          (count > MAX_RESULTS ? `; the first ${MAX_RESULTS} are shown.` : ".");
    const formulas = [...list.querySelectorAll(".search-math")];
    if (formulas.length > 0) await window.MathJax.typesetPromise(formulas);
    list.ariaBusy = "false";
  }

  const query = (new URLSearchParams(location.search).get("q") ?? "")
    .trim()
    .slice(0, MAX_QUERY_LENGTH);
  const input = document.querySelector(".bd-search-container input[name=q]");
  input.value = query;
  if (query) showResults(query);
  else input.focus();
})();
