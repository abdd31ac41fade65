"""The search page of the built site."""

from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from booktools import pages
from booktools.browser import find_unrendered_markup, open_page

ROOT = Path(__file__).parents[2]


def run_search(page, site_url, query):
    page.goto(f"{site_url}/search.html?{urlencode({'q': query})}")
    page.wait_for_selector("#search-results[aria-busy=false]", state="attached")
    return page.locator("#search-results > li > a")


@pytest.mark.parametrize(
    ("query", "expected_url"),
    [
        ("Problem 4", "problem-4.html"),
        ("Exercise 7.3", "07-best-approximation.html#ex-7-3"),
        ("Chapter 4", "04-unit-norm.html"),
        ("chapter 1", "01-variance.html"),
        ("thm 6", "07-best-approximation.html#thm-6"),
        ("ex7.3 solution", "07-best-approximation.html#ex-7-3"),
        ("Fig. P4.1", "problem-4.html#fig-p4-1"),
        ("Theorem 2.1", "02-combinations.html#prop-2-1"),
    ],
)
def test_a_numbered_name_ranks_first(page, site_url, query, expected_url):
    links = run_search(page, site_url, query)
    assert links.first.get_attribute("href") == f"chapters/{expected_url}"


def test_every_numbered_item_is_indexed_once(page, site_url):
    expected_names = [
        item.name
        for name, notebook in pages.notebooks(ROOT).items()
        for item in pages.items(notebook)
        if not pages.is_workbook(name)
    ]
    page.goto(f"{site_url}/search.html")
    names = page.evaluate("searchEntries.map(({ name }) => name)")
    item_names = [name for name in names if name and not name.startswith("Chapter")]
    assert sorted(item_names) == sorted(expected_names)


def test_the_search_dialog_leads_to_a_theorem(page, site_url):
    open_page(page, f"{site_url}/chapters/index.html")
    page.locator(".search-button-field:visible").click()
    page.keyboard.type("Eckart\n")
    page.locator("#search-results a", has_text="Theorem 7.2").first.click()
    expect(page.locator("#thm-7-2")).to_be_in_viewport()


def test_snippets_are_typeset_prose(page, site_url):
    assert run_search(page, site_url, "variance").count() == 30
    assert page.locator(".search-snippet mjx-container").count() > 0
    assert find_unrendered_markup(page) == []
    text = page.inner_text("#search-results")
    assert [x for x in ("Show code", "Hint 1", "Checked ", "#") if x in text] == []


def test_american_and_british_spellings_give_the_same_results(page, site_url):
    american = run_search(page, site_url, "centering standardized").all_inner_texts()
    british = run_search(page, site_url, "centring standardised").all_inner_texts()
    assert american == british != []


def test_a_query_without_matches_is_shown_as_text(page, site_url):
    assert run_search(page, site_url, "<zzzz>(").count() == 0
    assert page.inner_text("#search-status") == "Nothing matches “<zzzz>(”."


def test_search_works_from_a_file_url(browser):
    with browser.new_page() as page:
        links = run_search(page, (ROOT / "_build/html").as_uri(), "Exercise 7.3")
        links.first.click()
        expect(page.locator("#ex-7-3 mjx-container").first).to_be_in_viewport()
