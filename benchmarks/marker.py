"""Time the verdicts of the built site, on loopback: ``python -m benchmarks.marker``.

Rewrites the table in docs/answers.md.
"""

import gzip
import os
import platform
import re
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from benchmarks.timing import format_table
from booktools import browser

ROOT = Path(__file__).parents[1]
SITE = ROOT / "_build" / "html"
DOCS_PATH = ROOT / "docs" / "answers.md"
TABLE = re.compile(r"(?<=<!-- benchmarks.marker -->\n).*?(?=<!-- end -->)", re.DOTALL)
ROUND_COUNT = 3
LATER_GOAL_SECONDS = 0.3
# The kind of answer: its page, field, goal for the first verdict, and the attempts.
CASES = {
    "numerical": ("01-variance", "ex-1-1-variance_of_totals", 5, ["56/3", "14", "19"]),
    "symbolic": (
        "problem-2",
        "problem-2-formula",
        7,
        ["X' C Y / (n-1)", "X' Y / (n-1)", "(C X)' (C Y) / (n-1)"],
    ),
}
# Submits with no keystroke, so that nothing is preloaded.
TIME_VERDICT = """([id, text]) => new Promise((resolve) => {
  const field = document.getElementById(`answer-${id}`);
  const box = field.form.querySelector("[role=status]");
  field.value = text;
  const start = performance.now();
  field.form.requestSubmit();
  new MutationObserver(() => {
    const { status } = box.dataset;
    if (status !== "pending") resolve([status, (performance.now() - start) / 1000]);
  }).observe(box, { childList: true });
})"""


def time_verdict(page: Page, field_id: str, text: str, expected_status: str) -> float:
    """Return the seconds from the submission of `text` to its verdict."""
    status, seconds = page.evaluate(TIME_VERDICT, [field_id, text])
    if status != expected_status:
        raise RuntimeError(f"{text!r} was marked {status}, not {expected_status}")
    page.wait_for_function("!document.querySelector('.answer-math:not(:has(*))')")
    return float(seconds)


def measure_verdicts() -> list[list[str]]:
    """Return the median times over `ROUND_COUNT` page loads with an empty cache."""
    rows = []
    with browser.serve_directory(SITE) as url, browser.launch_chromium() as chromium:
        for kind, (name, field_id, goal, texts) in CASES.items():
            rounds = []
            for _ in range(ROUND_COUNT):
                with chromium.new_page() as page:
                    browser.open_page(page, f"{url}/chapters/{name}.html")
                    attempts = zip(texts, ["right", "wrong", "right"], strict=True)
                    rounds.append([time_verdict(page, field_id, *x) for x in attempts])
            titles = [
                f"First {kind} verdict",
                f"A later wrong {kind} answer",
                f"A later right {kind} answer",
            ]
            goals = [goal, LATER_GOAL_SECONDS, LATER_GOAL_SECONDS]
            rows += [
                [title, f"{median(x[k] for x in rounds):.2f} s", f"{goals[k]} s"]
                for k, title in enumerate(titles)
            ]
    return rows


def measure_downloads() -> list[list[str]]:
    """Return the gzipped size of the runtime, without SymPy and of SymPy alone."""
    sizes = {
        path.name: len(gzip.compress(path.read_bytes(), compresslevel=6)) / 1e6
        for path in (SITE / "_static/marker/runtime").iterdir()
    }
    symbolic = sizes.pop("sympy.zip")
    return [
        ["Download for numbers and functions", f"{sum(sizes.values()):.1f} MB", ""],
        ["Further download for formulas", f"{symbolic:.1f} MB", ""],
    ]


def main() -> None:
    """Run the benchmark, print its table, and save it in the docs."""
    rows = [*measure_verdicts(), *measure_downloads()]
    table = (
        f"{format_table('Quantity | Measured | Goal', rows)}\n\n"
        f"On {os.cpu_count()} cores ({platform.system()}, {platform.machine()}), at a "
        f"load average of {os.getloadavg()[0]:.1f}.\n"
    )
    print(table)
    text = TABLE.sub(lambda _: table, DOCS_PATH.read_text(encoding="utf-8"))
    DOCS_PATH.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
