"""Chromium and a loopback server, for the PDF, previews, benchmarks and tests."""

import gzip
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Browser, Page, Response, sync_playwright

BROWSER_EXECUTABLES = ["chromium", "chromium-browser", "google-chrome"]
MAX_PAGE_BYTES = 1_600_000
PAGE_TIMEOUT_MS = 120_000


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        """Disable the request log."""


@contextmanager
def serve_directory(directory: Path) -> Iterator[str]:
    """Serve `directory` on a free loopback port; yield its URL, no trailing slash."""
    handler = partial(_QuietHandler, directory=str(directory))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def launch_chromium() -> Iterator[Browser]:
    """Launch $CHROMIUM, or else a browser on the PATH, or else Playwright's own."""
    on_path = next(filter(None, map(shutil.which, BROWSER_EXECUTABLES)), None)
    with sync_playwright() as playwright:
        executable = os.environ.get("CHROMIUM") or on_path
        with playwright.chromium.launch(executable_path=executable) as browser:
            yield browser


def open_page(page: Page, url: str) -> None:
    """Navigate to `url`, and wait until all of its mathematics is typeset."""
    page.goto(url, timeout=PAGE_TIMEOUT_MS)
    page.wait_for_selector(
        "html[data-ready]", state="attached", timeout=PAGE_TIMEOUT_MS
    )


def open_folds(page: Page, selector: str = "details") -> None:
    """Open the article's folds that match `selector`, and wait for layout and fonts."""
    page.evaluate(
        """async (selector) => {
          for (const fold of document.querySelectorAll(`article :is(${selector})`)) {
            fold.open = true;
          }
          for (let frame = 0; frame < 3; frame++) {
            await new Promise(requestAnimationFrame);
            await document.fonts.ready;
          }
        }""",
        selector,
    )


def measure_page_bytes(page: Page, url: str) -> int:
    """Open `url` and its folds, and return the gzipped size of all responses."""
    responses: list[Response] = []
    page.on("response", lambda response: responses.append(response))
    open_page(page, url)
    open_folds(page)
    bodies = {response.url: response.body() for response in responses if response.ok}
    return sum(len(gzip.compress(body, compresslevel=6)) for body in bodies.values())


def measure_horizontal_overflow(page: Page) -> int:
    """Return the pixels by which the page, or the article that it clips, overflows."""
    return page.evaluate(
        """() => Math.max(...["html", ".bd-article-container"]
          .map((selector) => document.querySelector(selector))
          .map((box) => box.scrollWidth - box.clientWidth))"""
    )


def find_unrendered_markup(page: Page) -> list[str]:
    """Return the MathJax errors, and the text nodes that contain TeX or Markdown."""
    return page.evaluate(
        r"""() => {
          const ignored = "pre, code, script, style, textarea, mjx-container, " +
            ".pcalib-figure";
          const markup = /\$|\\[a-zA-Z([]|:::|\*\*|\]\(/;
          const found = [...document.querySelectorAll("mjx-merror")]
            .map((error) => error.textContent);
          const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
          while (walker.nextNode()) {
            const { data, parentElement } = walker.currentNode;
            if (!parentElement.closest(ignored) && markup.test(data)) found.push(data);
          }
          return found;
        }"""
    )
