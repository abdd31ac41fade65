"""The interactive figures in a real JupyterLab, on loopback."""

from pathlib import Path

import nbformat
import pytest
from figure_driver import FigureDriver
from nbformat.v4 import new_code_cell, new_notebook, new_output
from playwright.sync_api import expect
from test_figures import (
    CORRELATION,
    DIRECTION,
    EXPLORER,
    SPECIAL_NAMES,
    SUBSPACE,
    assert_correlation,
    assert_direction,
    get_labels,
    make_unit_vector,
    render_html,
)

CELLS = [
    "import numpy as np, pandas as pd\nfrom pcalib import classroom, interactive",
    "interactive.turn_direction(classroom.correlated_pair())",
    "interactive.turn_direction(classroom.correlated_pair())",
    "interactive.correlation_cloud()",
    "interactive.best_fit_3d(np.sin(np.arange(60) ** 2).reshape(20, 3))",
    f"names, Y = {SPECIAL_NAMES!r}, np.sin(np.arange(25) ** 2).reshape(5, 5)\n"
    "interactive.trade_explorer(pd.DataFrame(Y, names, names))",
]
TIMEOUT_MS = 120_000


@pytest.fixture
def open_notebook(browser, lab):
    """Save cells as a notebook, and open it."""

    def open_notebook(name, cells):
        kernel = {"name": "python3", "display_name": "Python 3"}
        notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
        nbformat.write(notebook, Path(lab["root_dir"]) / f"{name}.ipynb")
        path = f"lab/workspaces/{name}/tree/{name}.ipynb"
        page.goto(f"{lab['url']}{path}?token={lab['token']}")
        page.get_by_text("| Idle").wait_for()
        return page

    with browser.new_page(viewport={"width": 1200, "height": 4400}) as page:
        page.set_default_timeout(TIMEOUT_MS)
        yield open_notebook


def execute_command(page, name, **arguments):
    page.evaluate(
        "async (call) => { await jupyterapp.commands.execute(...call); }",
        [name, arguments],
    )


def test_figures_work_in_two_copies_and_after_a_rerun(open_notebook):
    page = open_notebook("run", [new_code_cell(source) for source in CELLS])
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    for _ in range(2):
        execute_command(page, "notebook:run-all-cells")
        expect(page.locator(".pcalib-figure[data-live]")).to_have_count(5)
        first, second = (FigureDriver(page, DIRECTION, nth) for nth in range(2))
        second.drag(
            "mouse", second.get_handle_position(), second.get_center() + [0, -150]
        )
        page.keyboard.press("ArrowUp")  # which JupyterLab would use to change cell
        assert_direction(second, make_unit_vector(91))
        assert_direction(first, make_unit_vector(10))

    correlation = FigureDriver(page, CORRELATION)
    correlation.get_control("slider", "Scale").press("ArrowDown")
    assert_correlation(correlation, 0.8, 1.4)
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert_correlation(correlation, 0.8, 1.4, standardised=True)
    cloud = FigureDriver(page, SUBSPACE)
    view = cloud.get_text("view")
    cloud.drag("mouse", [100, 100], [200, 100])
    assert cloud.get_text("view") != view
    cloud.get_control("button", "q = 0").press("Enter")
    cloud.assert_value("kept", 0)
    explorer = FigureDriver(page, EXPLORER)
    assert sorted(name for _, name, _ in get_labels(explorer)) == sorted(
        2 * SPECIAL_NAMES
    )
    explorer.get_control("searchbox", "Find a country").click()
    page.keyboard.type("x$ and\n")  # JupyterLab's shortcuts to cut and add cells
    expect(explorer.root.locator(".summary")).to_contain_text("$x$ and $$y$$ to ")
    expect(explorer.root.locator("mjx-container")).to_have_count(0)
    assert not errors

    expect(explorer.root).to_have_css("background-color", "rgb(255, 255, 255)")
    execute_command(page, "apputils:change-theme", theme="JupyterLab Dark")
    expect(explorer.root).to_have_css(
        "background-color", "rgb(20, 24, 30)", timeout=TIMEOUT_MS
    )


def test_an_untrusted_notebook_shows_the_picture(open_notebook):
    output = new_output("display_data", {"text/html": render_html(EXPLORER)})
    page = open_notebook("untrusted", [new_code_cell("", outputs=[output])])
    figure = page.locator(".pcalib-figure")
    expect(figure.locator("img")).to_be_visible(timeout=TIMEOUT_MS)
    assert figure.locator("img").evaluate("img => img.naturalWidth") > 600
    assert figure.text_content() == ""
