"""Build only the named pages, save screenshots of them, and report layout errors.

``python -m booktools.preview chapters/01-variance.ipynb [...]``
"""

import argparse
import shutil
import sys
from io import BytesIO
from itertools import batched
from pathlib import Path

import yaml
from jupyter_book.sphinx import build_sphinx
from PIL import Image
from playwright.sync_api import Page

from booktools import browser

OUTPUT_DIRECTORY = Path("_build", "preview")
# Viewport width: (height of a slice, slices side by side in one image), in pixels.
SLICE_LAYOUTS = {1280: (1500, 2), 390: (1500, 4)}
SLICE_GAP = 16
FOLD_SELECTORS = {
    "text": "details:not(.hide, .check-mark)",
    "all": "details",
    "none": "details[open]",
}
HIDE_OVERLAYS = """.bd-header-article, #pst-back-to-top { display: none !important }
* { transition: none !important }"""


def build_pages(root: Path, page_names: list[str]) -> bool:
    """Build `page_names` under OUTPUT_DIRECTORY. Return whether Sphinx succeeded."""
    output_directory = root / OUTPUT_DIRECTORY
    output_directory.mkdir(parents=True, exist_ok=True)
    first, *others = page_names
    toc_path = output_directory / "_toc.yml"
    entries = {"entries": [{"file": name} for name in others]} if others else {}
    toc_path.write_text(yaml.safe_dump({"root": first, **entries}), encoding="utf-8")
    status = build_sphinx(
        root,
        output_directory / "html",
        noconfig=True,
        path_config=root / "_config.yml",
        confoverrides={
            "external_toc_path": str(toc_path),
            "latex_individualpages": False,  # build_sphinx requires this key
            "include_patterns": [f"{name}.*" for name in page_names],
            # The bibliography and the other pages are absent from this build.
            "suppress_warnings": ["myst.xref_missing", "bibtex"],
        },
        tags=["preview"],
        quiet=True,
        freshenv=True,
        warningiserror=True,
        keep_going=True,
    )
    return status == 0


def save_screenshots(page: Page, width: int, path_prefix: Path) -> list[Path]:
    """Save the article as numbered images, each a row of consecutive slices."""
    slice_height, column_count = SLICE_LAYOUTS[width]
    article = page.locator("article.bd-article")
    with Image.open(BytesIO(article.screenshot(timeout=0))) as screenshot:
        offsets = range(0, screenshot.height, slice_height)
        paths = []
        for index, row in enumerate(batched(offsets, column_count, strict=False), 1):
            stride = screenshot.width + SLICE_GAP
            image = Image.new("RGB", (stride * len(row), slice_height), "gray")
            for column, top in enumerate(row):
                image.paste(screenshot, (column * stride, -top))
            paths.append(Path(f"{path_prefix}-{index:02}.png"))
            image.save(paths[-1], compress_level=1)
    return paths


def inspect_page(page: Page, url: str, name: str, options: argparse.Namespace) -> bool:
    """Print a report on the page at `url`. Return whether it has no errors."""
    errors: list[str] = []
    page.on("pageerror", lambda error: errors.append(f"script error: {error}"))
    browser.open_page(page, url)
    page.add_style_tag(content=HIDE_OVERLAYS)
    errors += [f"not rendered: {text}" for text in browser.find_unrendered_markup(page)]
    directory = OUTPUT_DIRECTORY / "screenshots" / name
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    for width in options.width or SLICE_LAYOUTS:
        page.set_viewport_size({"width": width, "height": 900})
        browser.open_folds(page, FOLD_SELECTORS[options.folds])
        if overflow := browser.measure_horizontal_overflow(page):
            errors.append(f"overflows by {overflow} px at a width of {width} px")
        scrolling = page.locator("div.math.scrolls, div.math .scrolls").count()
        print(f"{name} at {width} px: {scrolling} displays scroll sideways")
        if options.screenshots:
            paths = save_screenshots(page, width, directory.resolve() / str(width))
            print(*(f"  {path}" for path in paths), sep="\n")
    for error in errors:
        print(f"{name}: {error}", file=sys.stderr)
    return not errors


def main() -> int:
    """Run the command line, and return its exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PAGE")
    parser.add_argument("--width", type=int, choices=SLICE_LAYOUTS, action="append")
    parser.add_argument("--folds", choices=FOLD_SELECTORS, default="text")
    parser.add_argument(
        "--screenshots", action=argparse.BooleanOptionalAction, default=True
    )
    options = parser.parse_args()
    root = Path.cwd().resolve()
    for path in options.paths:
        if not path.is_file() or path.resolve().parent != root / "chapters":
            parser.error(f"{path} is not a file in {root / 'chapters'}")
    names = [path.stem for path in options.paths]
    site_directory = root / OUTPUT_DIRECTORY / "html"
    shutil.rmtree(site_directory / "chapters", ignore_errors=True)
    results = [build_pages(root, [f"chapters/{name}" for name in names])]
    if not all((site_directory / f"chapters/{name}.html").exists() for name in names):
        return 1
    with (
        browser.serve_directory(site_directory) as site_url,
        browser.launch_chromium() as chromium,
    ):
        for name in names:
            with chromium.new_page(reduced_motion="reduce") as page:
                url = f"{site_url}/chapters/{name}.html"
                results.append(inspect_page(page, url, name, options))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
