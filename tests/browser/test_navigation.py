"""History, drawers, downloads, and when the mathematics is typeset."""

from zipfile import ZipFile

import pytest
from monitoring import PHONE
from playwright.sync_api import expect

from booktools.browser import find_unrendered_markup, open_page

GET_FOLD_STATES = "[...document.querySelectorAll('article details')].map(d => d.open)"


def wait_for_scroll(page, expected_y):
    page.wait_for_function("y => Math.abs(scrollY - y) < 2", arg=expected_y)


@pytest.mark.parametrize("fragment", ["", "#the-problem"])
def test_back_and_reload_restore_folds_and_scroll(page, site_url, fragment):
    open_page(page, f"{site_url}/chapters/problem-1.html{fragment}")
    page.locator("details.sd-dropdown > summary").first.click()
    page.locator("details.solution > summary").click()
    link = page.locator("details.solution a[href*='.html']:visible").last
    link.scroll_into_view_if_needed()
    expected_folds, expected_y = page.evaluate(f"[{GET_FOLD_STATES}, scrollY]")
    assert sum(expected_folds) == 2
    with page.expect_navigation():
        link.click()
    for navigate in (page.go_back, page.reload):
        navigate()
        page.wait_for_selector("html[data-ready]", state="attached")
        assert page.evaluate(GET_FOLD_STATES) == expected_folds
        wait_for_scroll(page, expected_y)

    open_page(page, f"{site_url}/chapters/problem-1.html?new-history-entry")
    assert not any(page.evaluate(GET_FOLD_STATES))


def test_a_restored_view_stays_saved_without_the_save_timer(page, site_url):
    open_page(page, f"{site_url}/chapters/problem-1.html")
    page.locator("details.solution > summary").click()
    expected_folds = page.evaluate(GET_FOLD_STATES)
    page.wait_for_function("history.state?.view?.openFolds.includes(true)")
    page.add_init_script("window.setTimeout = () => 0")
    for _ in range(2):
        page.reload()
        page.wait_for_selector("html[data-ready]", state="attached")
        assert page.evaluate(GET_FOLD_STATES) == expected_folds


def test_back_within_a_page_restores_the_scroll(page, site_url):
    open_page(page, f"{site_url}/chapters/04-unit-norm.html#ex-4-1")
    page.evaluate("scrollTo(0, 1500)")
    page.locator(".bd-sidebar-secondary a[href='#exercises']").dispatch_event("click")
    expect(page.locator("#exercises > h2")).to_be_in_viewport()
    page.go_back()
    wait_for_scroll(page, 1500)


def test_the_contents_drawer_closes_on_a_tap(page, site_url):
    page.set_viewport_size(PHONE)
    open_page(page, f"{site_url}/chapters/04-unit-norm.html")
    for _ in range(2):  # the second tap does not change the URL
        page.evaluate("scrollTo(0, 0)")
        page.locator(".secondary-toggle:visible").click()
        page.locator("dialog[open] a[href='#exercises']").click()
        expect(page.locator("dialog[open]")).to_have_count(0)
        expect(page.locator("#exercises > h2")).to_be_in_viewport()


def test_the_menu_offers_the_archive_and_states_its_requirements(page, site_url):
    open_page(page, f"{site_url}/chapters/problem-2.html")
    page.get_by_role("button", name="Download this page").click()
    expect(page.locator(".btn-download-source-button")).to_contain_text("whole book")
    with page.expect_download() as download:
        page.get_by_role("link", name="needs Python 3.14").click()
    with ZipFile(download.value.path()) as archive:
        assert "pca-book/chapters/problem-2.ipynb" in archive.namelist()


def test_mathjax_loads_only_when_a_script_typesets(page, site_url):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    open_page(page, f"{site_url}/chapters/problem-2.html")
    assert find_unrendered_markup(page) == []
    assert not any(url.endswith("tex-chtml.js") for url in urls)
    page.evaluate(
        r"""() => Promise.all(["h1", "h2"].map((selector) => {
          const heading = document.querySelector(`article ${selector}`);
          heading.textContent = "\\(\\boldsymbol{x}^2\\)";
          return MathJax.typesetPromise([heading]);
        }))"""
    )
    expect(page.locator("article :is(h1, h2) mjx-msup")).to_have_count(2)
    assert sum(url.endswith("tex-chtml.js") for url in urls) == 1
