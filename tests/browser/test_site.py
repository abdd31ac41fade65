"""Every page of the built site in Chromium, and the controls that they share."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin
from urllib.request import urlopen

import nbformat
import pytest
from bs4 import BeautifulSoup
from monitoring import LAPTOP, PHONE, record_errors
from playwright.sync_api import Page, expect

from booktools import pages
from booktools.browser import (
    MAX_PAGE_BYTES,
    find_unrendered_markup,
    measure_horizontal_overflow,
    measure_page_bytes,
    open_folds,
    open_page,
)

ROOT = Path(__file__).parents[2]
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
BOOK = pages.notebooks(ROOT)
NAMES = ["chapters/index", *(p for part in pages.parts(ROOT).values() for p in part)]

# MathJax's glyphs, thousands to a page, take their colour from the text around them.
FIND_SERIOUS_VIOLATIONS = """async () => {
  const { violations } = await axe.run(
    { include: ["article.bd-article"], exclude: ["mjx-math", "mjx-assistive-mml"] },
    { resultTypes: ["violations"] });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((n) => `${id}: ${n.html.slice(0, 150)}`));
}"""


@dataclass
class Visit:
    """A page opened with its folds, its gzipped size, and the errors so far."""

    name: str
    page: Page
    errors: list
    size_bytes: int


@pytest.fixture(scope="module", params=NAMES, ids=lambda name: Path(name).name)
def visit(request, browser, site_url):
    with browser.new_page(viewport=LAPTOP, reduced_motion="reduce") as page:
        errors = record_errors(page, site_url)
        size_bytes = measure_page_bytes(page, f"{site_url}/{request.param}.html")
        page.add_style_tag(content="* { transition: none !important }")
        yield Visit(request.param, page, errors, size_bytes)


@cache
def get_ids(url):
    """The ids in a file of the site. A missing file raises."""
    with urlopen(url) as response:
        if not url.endswith(".html"):
            return set()
        soup = BeautifulSoup(response.read(), "html.parser")
    return {node["id"] for node in soup.select("[id]")}


def test_no_external_request_or_script_error(visit):
    assert visit.errors == []


def test_page_size_is_within_budget(visit):
    assert visit.size_bytes <= MAX_PAGE_BYTES


def test_all_maths_and_markup_is_rendered(visit):
    assert find_unrendered_markup(visit.page) == []


def test_links_resolve_and_ids_are_unique(visit, site_url):
    links = visit.page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)")
    internal = [urldefrag(link) for link in set(links) if link.startswith(site_url)]
    assert internal
    # A fragment of the form key=value is a script's input, not an element's id.
    internal = [x._replace(fragment="") if "=" in x.fragment else x for x in internal]
    assert [
        x for x in internal if unquote(x.fragment) not in {"", *get_ids(x.url)}
    ] == []
    ids = visit.page.eval_on_selector_all("article [id]", "all => all.map(e => e.id)")
    assert len(ids) == len(set(ids))


def test_every_image_is_a_captioned_figure_with_alt_text(visit):
    for image in visit.page.locator(".cell_output img").all():
        assert image.evaluate("img => img.naturalWidth") > 0
        assert len(image.get_attribute("alt").split()) >= 5
        assert image.evaluate("img => !!img.closest('figure:has(> figcaption)')")


def test_a_notebook_can_be_downloaded_and_launched_if_there_is_a_repository(visit):
    page, is_notebook = visit.page, visit.name in BOOK
    has_repository = page.locator(".btn-source-repository-button").count() > 0
    launch = page.locator(f'a[href$="?urlpath=lab/tree/{visit.name}.ipynb"]')
    assert launch.count() == (is_notebook and has_repository)
    if is_notebook:
        link = page.locator("a.btn-download-source-button").get_attribute("href")
        with urlopen(urljoin(page.url, link)) as response:
            assert nbformat.read(response, as_version=4) == BOOK[visit.name]


@pytest.mark.parametrize(("scheme", "size"), [("light", LAPTOP), ("dark", PHONE)])
def test_no_horizontal_overflow_or_serious_accessibility_violation(visit, scheme, size):
    page = visit.page
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size(size)
    expect(page.locator("html")).to_have_attribute("data-theme", scheme)
    open_folds(page)
    assert measure_horizontal_overflow(page) == 0
    page.add_script_tag(path=AXE)
    assert page.evaluate(FIND_SERIOUS_VIOLATIONS) == []


def test_the_page_tests_can_fail(page, site_url):
    open_page(page, f"{site_url}/chapters/ledger.html")
    page.evaluate(
        r"""async () => {
          const article = document.querySelector("article");
          article.innerHTML = `<p class="math">\\(\\nonsense\\)</p><p>$x$</p>
            <p style="width: 2000px; color: #ddd">Wide and pale</p>`;
          await MathJax.typesetPromise([article]);
        }"""
    )
    page.add_script_tag(path=AXE)
    assert re.search(r"nonsense.*\$x\$", "".join(find_unrendered_markup(page)))
    assert measure_horizontal_overflow(page) > 0
    assert any(
        "color-contrast" in violation
        for violation in page.evaluate(FIND_SERIOUS_VIOLATIONS)
    )


def test_the_site_opens_on_the_front_page(page, site_url):
    page.goto(f"{site_url}/index.html")
    expect(page).to_have_url(f"{site_url}/chapters/index.html")


def test_the_phone_menu_opens_and_leads_to_a_chapter(page, site_url):
    page.set_viewport_size(PHONE)
    open_page(page, f"{site_url}/chapters/index.html")
    link = page.locator('.bd-sidebar-primary a[href="01-variance.html"]')
    expect(link).not_to_be_in_viewport()
    page.locator(".primary-toggle:visible").click()
    link.click()
    expect(page).to_have_url(f"{site_url}/chapters/01-variance.html")


def test_a_long_equation_scrolls_in_its_own_box_on_a_phone(page, site_url):
    page.set_viewport_size(PHONE)
    open_page(page, f"{site_url}/chapters/02-combinations.html")
    box = page.locator("div.math.scrolls, div.math .scrolls").first
    box.press("ArrowRight")
    page.wait_for_function("box => box.scrollLeft > 0", arg=box.element_handle())
    assert page.evaluate("scrollX") == 0


def test_the_theme_button_turns_the_page_dark(page, site_url):
    open_page(page, f"{site_url}/chapters/index.html")
    page.locator(".theme-switch-button:visible").click()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_hints_and_solutions_start_folded_and_open_one_at_a_time(page, site_url):
    open_page(page, f"{site_url}/chapters/problem-1.html")
    opened = page.locator("article details[open]")
    expect(opened).to_have_count(0)
    page.locator("details.sd-dropdown > summary").first.click()
    expect(opened).to_have_count(1)
    check = page.locator("details.solution .check-mark").first
    expect(check).to_be_hidden()
    page.locator("details.solution > summary").press("Enter")
    expect(check).to_be_visible()


@pytest.mark.parametrize(
    "target", ["problem-4.html#fig-p4-1", "04-unit-norm.html#ex-4-1"]
)
def test_a_link_lands_on_its_target_once_the_maths_is_typeset(page, site_url, target):
    page.set_viewport_size(PHONE)
    open_page(page, f"{site_url}/chapters/{target}")
    page.wait_for_timeout(1000)  # long enough for any scroll that would carry it away
    assert 0 < page.locator(":target").bounding_box()["y"] < PHONE["height"] / 4


def test_a_ledger_link_opens_the_solution_that_holds_its_check(page, site_url):
    open_page(page, f"{site_url}/chapters/ledger.html")
    page.locator('.ledger-checks a[href^="problem-1.html#check"]').last.click()
    page.wait_for_selector("html[data-ready] :target", state="attached")
    mark = page.locator("details.solution .check-mark[open]:has(:target) > .container")
    expect(mark).to_be_in_viewport()
