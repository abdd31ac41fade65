"""The answer fields and the derivation form, used in Chromium as a student would."""

import json
from pathlib import Path
from urllib.parse import quote

import pytest
from answering import SITE, format_key, list_fields
from monitoring import LAPTOP, PHONE, record_errors
from playwright.sync_api import expect

from booktools import pages
from booktools.browser import measure_horizontal_overflow, open_page, serve_directory
from booktools.marker import questions

FIELDS = list_fields()
PAGE_NAMES = list(dict.fromkeys(field["page"] for field in FIELDS))
# The first field of each kind.
SAMPLES = {field["kind"]: field for field in reversed(FIELDS)}
VERDICT_TIMEOUT_MS = 180_000  # A cold start on a loaded machine.


def open_form(page, site_url, field):
    url = f"{site_url}/chapters/{field['page']}.html"
    if page.url != url:
        open_page(page, url)
    return page.locator(f'form[data-key="{field["key"]}"]')


def wait_for_verdict(form):
    """Return the status of the verdict that ends the check in progress."""
    expect(form.locator("[type=submit]")).to_have_text(
        "Check", timeout=VERDICT_TIMEOUT_MS
    )
    return form.get_by_role("status").get_attribute("data-status")


def submit_answer(form, text):
    form.get_by_role("textbox").fill(text)
    form.get_by_role("textbox").press("Control+Enter")
    return wait_for_verdict(form)


def open_derivation(page, site_url, problem=None):
    fragment = f"#problem={quote(json.dumps(problem))}" if problem else ""
    open_page(page, f"{site_url}/chapters/derivation.html{fragment}")
    return page.locator(".derivation-form")


def check_derivation(form):
    form.get_by_role("button", name="Check").click()
    return wait_for_verdict(form)


def test_every_key_has_a_field():
    root = SITE.parents[1]
    book_pages = [page for part in pages.parts(root).values() for page in part]
    expected = {x.key_hash for page in book_pages for x in questions.list_fields(page)}
    assert {field["key"] for field in FIELDS} == expected
    assert {"numbers", "formula", "function", "code"} <= set(SAMPLES)


@pytest.mark.parametrize("name", PAGE_NAMES)
def test_every_key_is_marked_right(page, site_url, name):
    fields = [field for field in FIELDS if field["page"] == name]
    for field in fields:
        form = open_form(page, site_url, field)
        assert submit_answer(form, format_key(field)) == "right", form.inner_text()
        expect(form.get_by_label(field["name"])).to_be_visible()
    expect(page.locator(".answer-progress summary")).to_contain_text(
        f"{len(fields)} of {len(fields)}"
    )
    expect(page.locator(".answer-math:not(:has(mjx-container))")).to_have_count(0)
    expect(page.locator("mjx-merror")).to_have_count(0)


@pytest.mark.parametrize("is_sub_path", [False, True])
def test_a_wrong_answer_of_every_kind(browser, is_sub_path):
    with (
        serve_directory(SITE.parent if is_sub_path else SITE) as origin,
        browser.new_page(viewport=PHONE) as page,
    ):
        url = f"{origin}/{SITE.name}" if is_sub_path else origin
        errors = record_errors(page, url)
        for field in sorted(SAMPLES.values(), key=lambda field: field["page"]):
            form = open_form(page, url, field)
            assert submit_answer(form, format_key(field, offset=1)) == "wrong"
            assert submit_answer(form, format_key(field)) == "right"
            assert measure_horizontal_overflow(page) == 0
        assert errors == []


def test_python_loads_on_first_use_and_sympy_only_for_a_formula(page, site_url):
    requested = []
    page.context.on("request", lambda request: requested.append(Path(request.url).name))
    field = SAMPLES["numbers"]
    form = open_form(page, site_url, field)
    assert not {"worker.js", "numpy.zip"} & set(requested)
    form.get_by_role("textbox").fill(format_key(field))
    form.get_by_role("textbox").press("Enter")
    assert wait_for_verdict(form) == "right"
    assert "numpy.zip" in requested
    assert "sympy.zip" not in requested
    assert submit_answer(form, r"\frac{1234}{7}") == "wrong"
    assert "sympy.zip" in requested


def test_code_can_use_the_library_and_the_questions_data(page, site_url):
    open_page(page, f"{site_url}/chapters/05-geometry.html")
    scores = page.locator('form[data-label="ex-5-2"]')
    assert submit_answer(scores, "scores = pca(Y).scores") == "right"
    form = page.locator('form[data-name="first_line"]')
    form.get_by_role("textbox").fill("def first_line(Y):")
    form.get_by_role("textbox").press_sequentially(
        "\na, b = np.linalg.eig(np.cov(Y.T))[1][:, 0]"
        "\nreturn Y.mean(axis=0) @ [-b / a, 1], b / a"
    )
    form.get_by_role("button", name="Check").click()
    assert wait_for_verdict(form) == "wrong"
    expect(form.get_by_role("status")).to_contain_text("no particular order")


def test_an_endless_loop_is_stopped_and_the_next_answer_is_marked(page, site_url):
    field = SAMPLES["function"]
    form = open_form(page, site_url, field)
    assert submit_answer(form, "while True: pass") == "error"
    expect(form.get_by_role("status")).to_contain_text("Stopped after 10 seconds")
    form.get_by_role("button", name="Check").click()
    form.get_by_role("button", name="Stop").click()
    expect(form.get_by_role("status")).to_have_text("Stopped.")
    assert submit_answer(form, format_key(field)) == "right"


def test_a_failed_download_is_reported_and_can_be_retried(browser, site_url):
    with browser.new_page(viewport=LAPTOP) as page:
        page.context.route("**/numpy.zip", lambda route: route.fulfill(status=503))
        field = SAMPLES["numbers"]
        form = open_form(page, site_url, field)
        assert submit_answer(form, format_key(field)) == "error"
        expect(form.get_by_role("status")).to_contain_text("status 503")
        page.context.unroute("**/numpy.zip")
        assert submit_answer(form, format_key(field)) == "right"


def test_typed_markup_stays_text(page, site_url):
    form = open_form(page, site_url, SAMPLES["function"])
    markup = r"<b>a</b> \(x\)"
    submit_answer(form, f"print(r'{markup}')\nraise ValueError(r'{markup}')")
    expect(form.locator("[role=status] pre")).to_have_text(markup)
    expect(form.locator("[role=status] code")).to_contain_text(markup)
    page.reload()
    expect(form.locator("[role=status] pre")).to_have_text(markup)
    expect(form.locator("b, mjx-container")).to_have_count(0)


def test_answers_survive_a_reload_until_cleared_or_the_key_changes(page, site_url):
    field = SAMPLES["numbers"]
    form = open_form(page, site_url, field)
    textbox, status = form.get_by_role("textbox"), form.get_by_role("status")
    summary = page.locator(".answer-progress summary")
    submit_answer(form, format_key(field))
    page.reload()
    expect(textbox).to_have_value(format_key(field))
    expect(status).to_contain_text("Right.")
    expect(summary).to_contain_text(": 1 of")
    page.evaluate(
        """(key) => Object.entries(localStorage).forEach(([name, value]) =>
          localStorage.setItem(name, value.replace(key, "outdated")))""",
        field["key"],
    )
    page.reload()
    expect(textbox).to_have_value(format_key(field))
    expect(status).to_be_empty()
    expect(summary).to_contain_text(": 0 of")
    page.on("dialog", lambda dialog: dialog.accept())
    summary.click()
    page.get_by_role("button", name="Clear all pages").click()
    expect(textbox).to_have_value("")
    page.reload()
    expect(textbox).to_have_value("")


def test_a_page_opened_from_the_disk_names_the_command_that_serves_it(browser):
    with browser.new_page() as page:
        form = open_form(page, SITE.as_uri(), SAMPLES["numbers"])
        assert submit_answer(form, "1") == "error"
        expect(form.get_by_role("status")).to_contain_text("python -m http.server")


def test_the_worked_examples(page, site_url):
    form = open_derivation(page, site_url)
    assert check_derivation(form) == "wrong"
    expect(form.get_by_role("status")).to_contain_text("Step 2 fails")
    symbols = form.get_by_label("Symbols")
    symbols.fill(symbols.input_value().replace("matrix p x p", "symmetric p"))
    expect(form.get_by_role("status")).to_be_empty()
    assert check_derivation(form) == "right"
    for button in form.locator("[data-problem]").all()[1:]:
        button.click()
        assert check_derivation(form) == "right", form.inner_text()
    expect(page.locator(".answer-math:not(:has(mjx-container))")).to_have_count(0)
    expect(page.locator("mjx-merror")).to_have_count(0)


def test_a_problem_in_the_fragment_opens_and_an_edit_survives_a_reload(page, site_url):
    problem = {"symbols": "a, b: scalar", "hypotheses": "a = b", "steps": "a b\n= b^2"}
    form = open_derivation(page, site_url, problem)
    expect(form.get_by_label("Steps")).to_have_value(problem["steps"])
    assert check_derivation(form) == "right"
    form.get_by_label("Hypotheses").fill("")
    page.reload()
    expect(form.get_by_label("Hypotheses")).to_have_value("")
    expect(form.get_by_label("Steps")).to_have_value(problem["steps"])
    page.goto(f"{site_url}/chapters/derivation.html#problem=%7B%2")
    expect(form.get_by_role("status")).to_contain_text("incomplete or damaged")


def test_a_proved_display_opens_in_the_derivation_form(page, site_url):
    open_page(page, f"{site_url}/chapters/problem-2.html")
    page.goto(page.locator('a[href*="#problem="]').first.evaluate("link => link.href"))
    assert check_derivation(page.locator(".derivation-form")) == "right"
