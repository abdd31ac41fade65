"""Time the notebooks, the build and the pages, and rewrite the table in the docs.

``python -m benchmarks.book`` works on a copy, so the checkout's build is kept.
``python -m benchmarks.book --site DIRECTORY`` only times the pages of that site.
"""

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from statistics import median

import nbformat

from booktools import browser, downloads, pages

ROOT = Path(__file__).parents[1]
DOCS_PATH = ROOT / "docs" / "building.md"
TABLE = re.compile(r"(?<=<!-- benchmarks.book -->\n).*?(?=<!-- end -->)", re.DOTALL)
SCRIPTS = Path(sysconfig.get_path("scripts"))
NBVAL_OPTIONS = "-q -n auto --dist loadfile --nbval --nbval-current-env chapters"
NBVAL_COMMAND = [str(SCRIPTS / "pytest"), *NBVAL_OPTIONS.split()]
BUILD_COMMANDS = [
    [str(SCRIPTS / "jupyter-book"), "build", "-q", "-W", "--keep-going", "."],
    ["node", "booktools/typeset.mjs", "_build/html"],
]
EDITED_PAGE = "problem-4"  # the page that takes longest to execute
TIMED_PAGES = ["02-combinations", "07-best-approximation"]  # those with most formulas
LOAD_COUNT = 3
# Records the end of the first frame in which the viewport is full, and its formulas are
# typeset with their fonts loaded; and the sum of all layout shifts.
PAGE_PROBE = """
window.layoutShift = 0;
new PerformanceObserver((list) => {
  for (const { value } of list.getEntries()) window.layoutShift += value;
}).observe({ type: "layout-shift", buffered: true });

function isReadable() {
  for (const formula of document.querySelectorAll("article .math")) {
    if (formula.getBoundingClientRect().top > innerHeight) {
      const fonts = [...document.fonts].filter(({ family }) => family.includes("MJX"));
      return fonts.some(({ status }) => status === "loaded") &&
        fonts.every(({ status }) => status !== "loading");
    }
    if (!formula.querySelector("mjx-container")) return false;
  }
  return false;
}
window.readableAt = new Promise((resolve) => {
  const poll = () => isReadable()
    ? setTimeout(() => resolve(performance.now()))
    : requestAnimationFrame(poll);
  requestAnimationFrame(poll);
});
"""


def time_commands(commands: list[list[str]], directory: Path) -> float:
    """Return the wall time of `commands`, in seconds. Each must succeed."""
    start = time.perf_counter()
    for command in commands:
        subprocess.run(command, cwd=directory, stdout=sys.stderr, check=True)
    return time.perf_counter() - start


def time_rebuild(directory: Path, cell_type: str, suffix: str) -> float:
    """Append `suffix` to one cell of EDITED_PAGE, and time the next build."""
    path = directory / "chapters" / f"{EDITED_PAGE}.ipynb"
    notebook = nbformat.read(path, as_version=4)
    next(c for c in notebook.cells if c.cell_type == cell_type).source += suffix
    nbformat.write(notebook, path)
    return time_commands(BUILD_COMMANDS, directory)


def measure_page_loads(site_directory: Path) -> list[str]:
    """Return table rows of the median time to a readable screen, and layout shift."""
    rows = []
    with (
        browser.serve_directory(site_directory) as url,
        browser.launch_chromium() as chromium,
    ):
        for name in TIMED_PAGES:
            seconds, shifts = [], []
            for _ in range(LOAD_COUNT):
                with chromium.new_page(viewport={"width": 1280, "height": 900}) as page:
                    page.add_init_script(PAGE_PROBE)
                    browser.open_page(page, f"{url}/chapters/{name}.html")
                    seconds.append(page.evaluate("readableAt") / 1000)
                    shifts.append(page.evaluate("layoutShift"))
            rows += [
                f"| First screen of `{name}` | {median(seconds):.2f} s | 0.9 s |",
                f"| Layout shift of `{name}` | {median(shifts):.3f} | 0.01 |",
            ]
    return rows


def measure_page_sizes(directory: Path) -> list[str]:
    """Return table rows of the gzipped bytes of a first view, with an empty cache."""
    names = [page for part in pages.parts(directory).values() for page in part]
    sizes = []
    with (
        browser.serve_directory(directory / "_build/html") as url,
        browser.launch_chromium() as chromium,
    ):
        for name in ["chapters/index", *names]:
            with chromium.new_page() as page:
                size = browser.measure_page_bytes(page, f"{url}/{name}.html")
            sizes.append((size, Path(name).name))
    sizes.sort()
    ranks = {
        "Lightest": sizes[0],
        "Median": sizes[len(sizes) // 2],
        "Heaviest": sizes[-1],
    }
    return [
        f"| {rank} page (`{name}`) | {size / 1e6:.2f} MB "
        f"| {browser.MAX_PAGE_BYTES / 1e6} MB |"
        for rank, (size, name) in ranks.items()
    ]


def run_benchmarks(directory: Path) -> str:
    """Run every benchmark on the book in `directory`, and return the table."""
    timings = [
        ("All notebooks under nbval", time_commands([NBVAL_COMMAND], directory), 90),
        ("Cold build", time_commands(BUILD_COMMANDS, directory), 150),
        (
            f"Rebuild after editing the text of `{EDITED_PAGE}`",
            time_rebuild(directory, "markdown", "\n\nEdited."),
            20,
        ),
        (
            f"Rebuild after editing the code of `{EDITED_PAGE}`",
            time_rebuild(directory, "code", "\n# Edited."),
            20,
        ),
    ]
    lines = [
        "| | Measured | Budget |",
        "|---|--:|--:|",
        *(
            f"| {name} | {seconds:.0f} s | {budget} s |"
            for name, seconds, budget in timings
        ),
        *measure_page_loads(directory / "_build/html"),
        *measure_page_sizes(directory),
        "",
        f"One run on {os.cpu_count()} cores ({platform.system()}, "
        f"{platform.machine()}), with Python {platform.python_version()}.",
    ]
    return "\n".join(lines) + "\n"


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--site", type=Path, metavar="DIRECTORY")
    if site_directory := parser.parse_args().site:
        print(*measure_page_loads(site_directory), sep="\n")
        return
    with tempfile.TemporaryDirectory() as directory:
        for source in downloads.list_archive_files(ROOT):
            destination = directory / source.relative_to(ROOT)
            destination.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, destination)
        table = run_benchmarks(Path(directory))
    print(table)
    text = TABLE.sub(lambda _: table, DOCS_PATH.read_text(encoding="utf-8"))
    DOCS_PATH.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
