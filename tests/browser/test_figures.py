"""Operate each interactive figure, and compare what it displays with pcalib."""

from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from figure_driver import FigureDriver, assert_rounds_to, parse_numbers
from playwright.sync_api import expect
from scipy.spatial.distance import cdist

from booktools.browser import open_folds, open_page
from pcalib import center, classroom, cov, interactive, low_rank, pca, read_table

ROOT = Path(__file__).parents[2]
PAIR = classroom.correlated_pair()
CLOUD = np.random.default_rng(1).normal(size=(50, 3)) @ [
    [3, 2, 1],
    [0, 2, -1],
    [0, 0, 1],
]
TRADE = read_table(ROOT / "data" / "faostat-trade-2001-2010.rds")
CENTRINGS = {"(a)": "grand", "(b)": "columns", "(c)": "both"}
SPECIAL_NAMES = [
    "</script><b>x",
    "$x$ and $$y$$",
    r"\(z\)",
    "\"A\" & 'B'",
    "Côte d’Ivoire",
]

DIRECTION = "Turn the direction α"
CORRELATION = "Correlation before and after rotation"
SUBSPACE = "The best point, line and plane"
EXPLORER = "Trade explorer"
FIGURE_FACTORIES = {
    DIRECTION: lambda: interactive.turn_direction(PAIR),
    CORRELATION: interactive.correlation_cloud,
    SUBSPACE: lambda: interactive.best_fit_3d(CLOUD),
    EXPLORER: lambda: interactive.trade_explorer(TRADE, unit="log(1 + tonnes)"),
}
DESKTOP = {"viewport": {"width": 800, "height": 1000}}
PHONE = {
    "viewport": {"width": 390, "height": 800},
    "has_touch": True,
    "is_mobile": True,
}

each_figure = pytest.mark.parametrize("title", FIGURE_FACTORIES)
each_pointer = pytest.mark.parametrize("pointer", ["mouse", "touch"])


@cache
def render_html(title):
    return FIGURE_FACTORIES[title]()._repr_html_()


def make_explorer_with_special_names():
    flows = np.random.default_rng(2).uniform(1, 9, size=(5, 5))
    np.fill_diagonal(flows, np.nan)
    return interactive.trade_explorer(pd.DataFrame(flows, SPECIAL_NAMES, SPECIAL_NAMES))


@pytest.fixture
def new_page(browser):
    """Open pages, and fail the test on a script error in any of them."""
    pages, errors = [], []

    def new(pointer="mouse", **options):
        options = {"reduced_motion": "reduce", **options}
        pages.append(
            browser.new_page(**PHONE if pointer == "touch" else DESKTOP, **options)
        )
        pages[-1].on("pageerror", lambda error: errors.append(error))
        return pages[-1]

    yield new
    for page in pages:
        page.close()
    assert not errors


@pytest.fixture
def show_figure(new_page):
    """Put a figure half way down a long page, from which no request may go out."""
    requests = []

    def show_figure(title, pointer="mouse", body=None, theme="light", **options):
        page = new_page(pointer, **options)
        page.on("request", lambda request: requests.append(request.url))
        page.set_content(
            f'<!doctype html><html data-theme="{theme}">'
            '<meta name="viewport" content="width=device-width">'
            f'<body style="margin: 900px 16px">{body or render_html(title)}'
        )
        return FigureDriver(page, title)

    yield show_figure
    assert not [url for url in requests if not url.startswith("data:")]


def assert_plotted_points(pixels, points):
    """The marks are these points, in any order, at equal scales, y upwards."""
    marks, points = center(pixels) * [1, -1], center(points)
    distances = cdist(marks, points * np.linalg.norm(marks) / np.linalg.norm(points))
    assert len(marks) == len(points)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 0.5


def make_unit_vector(degrees):
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


# Turning the direction


def assert_direction(figure, alpha):
    unit = alpha / np.linalg.norm(alpha)
    residuals = center(PAIR) - np.outer(center(PAIR) @ unit, unit)
    figure.assert_value("alpha", alpha)
    figure.assert_value("variance", cov(PAIR @ alpha[:, None]))
    figure.assert_value("along", cov(PAIR @ unit[:, None]))
    figure.assert_value("residual", np.trace(cov(residuals)))
    figure.assert_value("total", pca(PAIR).variances.sum())
    assert_plotted_points(
        figure.get_path_points(".data.faint, .first.faint"),
        np.vstack([center(PAIR), center(PAIR) - residuals]),
    )


@each_pointer
def test_direction_is_dragged_round_the_circle_and_then_off_it(show_figure, pointer):
    figure = show_figure(DIRECTION, pointer)
    centre = figure.get_center()
    radius = np.linalg.norm(figure.get_handle_position() - centre)
    figure.drag(
        pointer,
        figure.get_handle_position(),
        centre + 1.4 * radius * make_unit_vector(-120),
    )
    assert_direction(figure, make_unit_vector(120))
    figure.get_control("checkbox", "Hold α").uncheck()
    figure.drag(
        pointer,
        figure.get_handle_position(),
        centre + 1.5 * radius * make_unit_vector(-200),
    )
    assert_direction(figure, 1.5 * make_unit_vector(200))
    figure.get_control("checkbox", "Hold α").check()
    assert_direction(figure, make_unit_vector(200))


def test_direction_by_keyboard(show_figure):
    figure = show_figure(DIRECTION)
    figure.press_keys("ArrowLeft", "ArrowLeft")
    assert_direction(figure, make_unit_vector(12))
    figure.get_control("slider", "Angle").press("ArrowRight")
    figure.get_control("slider", "Length").press("End")
    assert_direction(figure, 2 * make_unit_vector(13))
    expect(figure.get_control("checkbox", "Hold α")).not_to_be_checked()


def test_direction_animates_to_the_principal_directions(show_figure):
    figure, fit = show_figure(DIRECTION, reduced_motion="no-preference"), pca(PAIR)
    figure.get_control("slider", "Length").press("End")
    for k, name in enumerate(["Most variance", "Least variance"]):
        figure.press(name)
        assert_direction(figure, fit.directions[:, k])
        figure.assert_value("variance", fit.variances[k])


def test_variance_curve_follows_the_covariance(show_figure):
    figure = show_figure(DIRECTION)
    x, y = figure.get_path_points(".first.thick", panel=1).T
    alphas = make_unit_vector(np.linspace(0, 360, len(x)))
    assert np.corrcoef(-y, np.diag(cov(PAIR @ alphas)))[0, 1] > 0.99999
    figure.tap("mouse", [x[len(x) // 4], 100], panel=1)
    assert_direction(figure, make_unit_vector(90))


# Sliding the correlation


def assert_correlation(figure, rho, scale, standardised=False):
    noise = np.array(interactive.correlation_cloud().data["noise"])
    white = center(noise) @ np.linalg.inv(np.linalg.cholesky(cov(noise, ddof=0))).T
    X = white @ [[1, scale * rho], [0, scale * np.sqrt(1 - rho**2)]]
    fit = pca(X, scale=standardised, ddof=0)
    figure.assert_value("before", cov(X / fit.scale, ddof=0))
    figure.assert_value("after", np.diag(fit.variances))
    figure.assert_value("trace", fit.variances.sum())
    figure.assert_value("angle", np.degrees(np.arctan2(*fit.directions[::-1, 0])))
    assert_plotted_points(figure.get_path_points(".data.faint", panel=0), X / fit.scale)
    unreflected = fit.scores * [1, np.linalg.det(fit.directions)]
    assert_plotted_points(figure.get_path_points(".data.faint", panel=1), unreflected)


@each_pointer
def test_correlation_follows_the_top_of_the_ellipse(show_figure, pointer):
    figure = show_figure(CORRELATION, pointer)
    assert_correlation(figure, 0.8, 1.5)
    unit = (figure.get_handle_position() - figure.get_center()) / [0.8, 1.5]
    figure.drag(
        pointer, figure.get_handle_position(), figure.get_center() + unit * [-0.5, 0.7]
    )
    assert_correlation(figure, -0.5, 0.7)
    figure.get_control("checkbox", "Standardise").check()
    assert_correlation(figure, -0.5, 0.7, standardised=True)


def test_correlation_by_keyboard(show_figure):
    figure = show_figure(CORRELATION, reduced_motion="no-preference")
    figure.press_keys("ArrowLeft", "ArrowUp")
    assert_correlation(figure, 0.75, 1.6)
    figure.get_control("slider", "Correlation").press("Home")
    figure.get_control("slider", "Scale").press("End")
    figure.press("Replay")
    assert_correlation(figure, -1, 2)
    figure.get_control("slider", "Correlation").fill("20")
    figure.get_control("checkbox", "Standardise").press("Space")
    figure.assert_value("after", np.eye(2))
    expect(figure.root.get_by_role("status")).to_contain_text("The variances tie")


# Turning the cloud


def assert_view(figure, turn, tilt, points=CLOUD):
    figure.assert_value("view", [(turn + 180) % 360 - 180, tilt])
    eye = np.append(
        make_unit_vector(turn) * make_unit_vector(tilt)[0], make_unit_vector(tilt)[1]
    )
    right = np.append(make_unit_vector(turn + 90), 0)
    assert_plotted_points(
        figure.get_path_points(".data"), points @ np.c_[right, np.cross(eye, right)]
    )


@each_pointer
def test_cloud_is_turned_by_dragging(show_figure, pointer):
    figure = show_figure(SUBSPACE, pointer)
    turn, tilt = parse_numbers(figure.get_text("view"))
    figure.drag(pointer, [100, 100], [220, 140])
    assert_view(figure, turn - 60, tilt + 20)


def test_cloud_by_keyboard_with_each_fit(show_figure):
    figure, fit = show_figure(SUBSPACE), pca(CLOUD)
    turn, tilt = parse_numbers(figure.get_text("view"))
    figure.press_keys("ArrowLeft", "ArrowLeft", "ArrowDown")
    assert_view(figure, turn + 10, tilt + 5)
    figure.get_control("checkbox", "Move the points").press("Space")
    eigenvalues = (len(CLOUD) - 1) * fit.variances
    for q in range(3):
        figure.get_control("button", f"q = {q}").press("Enter")
        figure.assert_value("eigenvalue", eigenvalues)
        figure.assert_value("loss", eigenvalues[q:].sum())
        figure.assert_value("kept", 100 * fit.explained[:q].sum())
        if q:
            assert_view(figure, turn + 10, tilt + 5, fit.reconstruct(q))
        else:
            assert np.ptp(figure.get_path_points(".data"), axis=0).max() == 0


def test_each_named_view_hides_one_component(show_figure):
    figure, variances = show_figure(SUBSPACE), pca(CLOUD).variances
    for k, name in enumerate(["Along the line", "Plane edge-on", "Plane face-on"]):
        figure.press(name)
        left = np.delete(variances, k)
        seen = pca(figure.get_path_points(".data")).explained
        np.testing.assert_allclose(seen, left / left.sum(), atol=1e-3)


# The trade explorer


def assert_flows(figure, centring, exporter):
    fitted = low_rank(TRADE, 2, center=centring).fitted.loc[exporter].drop(exporter)
    rows = figure.root.locator("tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )
    names = [row[0] for row in rows]
    assert sorted(names) == sorted(fitted.index)
    assert (np.diff(TRADE.loc[exporter, names]) < 0.01).all()
    for name, *cells in rows:
        assert_rounds_to(" ".join(cells[:2]), [fitted[name], TRADE.loc[exporter, name]])
        gap = TRADE.loc[exporter, name] - fitted[name]
        assert parse_numbers(cells[2]) == pytest.approx(
            gap, abs=0.0101
        )  # rounded twice


def get_labels(figure):
    """The role, name and bounding box of each name on the map."""
    return figure.panels.first.locator("text.name").evaluate_all(
        """names => names.map(name => {
          const {x, y, width, height} = name.getBBox();
          const role = name.matches(".exporter") ? "exporter" : "importer";
          return [role, name.textContent, [x, y, x + width, y + height]];
        })"""
    )


def get_zoom(figure):
    return parse_numbers(figure.get_text("view"))[-1]


def test_explorer_draws_each_centring(show_figure):
    figure = show_figure(EXPLORER, reduced_motion="no-preference")
    figure.get_control("combobox", "Exporter").select_option(label="Brazil")
    figure.get_control("combobox", "Importer").select_option(label="Egypt")
    for button, centring in CENTRINGS.items():
        figure.press(button)
        fit = low_rank(TRADE, 2, center=centring)
        product = (fit.u.loc["Brazil"] * fit.d * fit.v.loc["Egypt"]).sum()
        assert not any(
            f"{d:.1f}" in figure.root.get_by_role("status").last.inner_text()
            for d in fit.d
        )
        figure.assert_value("explained", 100 * fit.explained)
        figure.assert_value("actual", TRADE.loc["Brazil", "Egypt"])
        figure.assert_value("fitted", fit.fitted.loc["Brazil", "Egypt"])
        figure.assert_value("product", product)
        figure.assert_value("means", fit.fitted.loc["Brazil", "Egypt"] - product)
        assert_flows(figure, centring, "Brazil")
        triangles = (
            figure.get_path_points("g path.importer").reshape(-1, 3, 2).mean(axis=1)
        )
        assert_plotted_points(
            figure.get_path_points("g path.exporter"), fit.u.to_numpy()
        )
        assert_plotted_points(triangles, fit.v.to_numpy())
        arrow = np.diff(figure.get_path_points(".muted.thick"), axis=0)[0] * [1, -1]
        assert cdist([arrow], [fit.u.loc["Brazil"] * fit.d], "cosine") < 1e-5


@each_pointer
def test_explorer_picks_the_country_whose_name_is_pressed(show_figure, pointer):
    figure = show_figure(EXPLORER, pointer)
    picked = {}
    for role in ["exporter", "importer"]:
        _, picked[role], box = [e for e in get_labels(figure) if e[0] == role][5]
        figure.tap(pointer, np.reshape(box, (2, 2)).mean(axis=0))
    assert_flows(figure, "both", picked["exporter"])
    figure.assert_value("actual", TRADE.loc[picked["exporter"], picked["importer"]])


def test_new_exporter_starts_at_its_largest_flow_and_is_not_an_importer(show_figure):
    figure = show_figure(EXPLORER)
    table = figure.root.locator(".flows")
    table.evaluate("element => { element.scrollTop = 900; }")
    figure.get_control("combobox", "Exporter").select_option(label="Japan")
    assert table.evaluate("element => element.scrollTop") == 0
    expect(table.locator("tbody th").first).to_have_text(TRADE.loc["Japan"].idxmax())
    expect(table.locator("caption")).to_have_text("From Japan, in log(1 + tonnes)")
    importers = figure.get_control("combobox", "Importer").locator("option:enabled")
    assert set(importers.all_text_contents()) == set(TRADE.index) - {"Japan"}
    actual = figure.get_text("actual")
    (box,) = [
        box for *label, box in get_labels(figure) if label == ["importer", "Japan"]
    ]
    figure.tap("mouse", np.reshape(box, (2, 2)).mean(axis=0))
    assert figure.get_text("actual") == actual


def test_search_finds_aliases(show_figure):
    figure = show_figure(EXPLORER)
    expected = {
        "United States": "USA",
        "turkey": "Türkiye",
        "united kingdom": "UK",
        "US": "USA",
        "Guinea": "Guinea",
    }
    for query, name in expected.items():
        figure.get_control("searchbox", "Find a country").fill(query)
        expect(figure.root.locator(".found")).to_contain_text(f"({name}")


def test_explorer_zooms_about_the_mouse_and_pans(show_figure):
    figure = show_figure(EXPLORER)
    held, mouse = figure.get_handle_position(), figure.page.mouse
    mouse.dblclick(*figure.to_viewport_coordinates(held)[0])
    assert get_zoom(figure) == 2
    figure.page.keyboard.down("Control")
    mouse.wheel(0, -100)
    expect(figure.root.locator("[data-value=view]")).to_contain_text("×2.7")
    figure.page.keyboard.up("Control")
    np.testing.assert_allclose(figure.get_handle_position(), held, atol=2)
    figure.drag("mouse", [300, 300], [260, 330])
    np.testing.assert_allclose(figure.get_handle_position(), held + [-40, 30], atol=2)
    before = figure.page.evaluate("scrollY")
    mouse.wheel(0, 100)
    figure.page.wait_for_function(f"scrollY > {before}")
    figure.press("Whole map")
    np.testing.assert_allclose(figure.get_handle_position(), held)


def test_explorer_pinches_and_pans(show_figure):
    figure = show_figure(EXPLORER, "touch")
    held = figure.get_handle_position()
    fingers = [(held + [0, side], held + [0, 3 * side]) for side in (-30, 30)]
    assert figure.touch(*fingers) == 0
    assert get_zoom(figure) == pytest.approx(3, abs=0.1)
    assert figure.touch(([100, 200], [100, 280])) == 0
    np.testing.assert_allclose(figure.get_handle_position(), held + [0, 80], atol=2)


def test_explorer_by_keyboard(show_figure):
    figure = show_figure(EXPLORER)
    held = figure.get_handle_position()
    figure.press_keys("+", "ArrowRight")
    moved = figure.get_center() + 1.5 * (held - figure.get_center()) - [50, 0]
    np.testing.assert_allclose(figure.get_handle_position(), moved, atol=0.3)
    search = figure.get_control("searchbox", "Find a country")
    search.press_sequentially("turkiye")
    assert [name for _, name, _ in get_labels(figure)].count("Türkiye") == 2
    search.press("Enter")
    assert_flows(figure, "both", "Türkiye")
    figure.get_control("button", "Sort by fitted").press("Enter")
    fitted = low_rank(TRADE, 2, center="both").fitted.loc["Türkiye"].drop("Türkiye")
    expect(figure.root.locator("tbody th").first).to_have_text(fitted.idxmax())
    figure.get_control("button", "Sort by actual").press("Enter")
    largest = TRADE.loc["Türkiye"].nlargest(2)
    expect(figure.root.locator("tbody th").first).to_have_text(largest.index[0])
    figure.get_control("combobox", "Importer").select_option(label=largest.index[0])
    figure.press_keys("ArrowDown", panel=1)
    figure.assert_value("actual", largest.iloc[1])
    figure.get_control("combobox", "Exporter").select_option(label=largest.index[1])
    figure.assert_value(
        "actual", TRADE.loc[largest.index[1]].max()
    )  # not its own diagonal
    search.fill("Atlantis")
    expect(figure.root.locator(".found")).to_have_text("(no match)")


@each_pointer
def test_search_shows_every_country_twice(show_figure, pointer):
    figure = show_figure(EXPLORER, pointer)
    figure.press("(a)")  # the most crowded
    counts = figure.root.evaluate(
        """(root, names) => names.map(name => {
          const search = root.querySelector("[type=search]");
          search.value = name;
          search.dispatchEvent(new Event("input"));
          const shown = [...root.querySelector("svg").querySelectorAll(".name.bold")];
          return shown.filter(each => each.textContent === name).length;
        })""",
        list(TRADE.index),
    )
    assert dict(zip(TRADE.index, counts, strict=True)) == dict.fromkeys(TRADE.index, 2)


@each_pointer
def test_names_never_overlap_and_zooming_names_more_of_the_marks(show_figure, pointer):
    figure = show_figure(EXPLORER, pointer)
    shares = []
    for _ in range(4):
        boxes = [np.add(box, [1, 1, -1, -1]) for *_, box in get_labels(figure)]
        for a, b in combinations(boxes, 2):
            assert not ((a[:2] < b[2:]).all() and (b[:2] < a[2:]).all())
        marks = (
            len(figure.get_path_points("g .exporter[d]"))
            + len(figure.get_path_points("g .importer[d]")) / 3
        )
        shares.append(len(boxes) / marks)
        figure.press("Zoom in")
    # A mark under the key, or at the very edge, has no room at any zoom.
    assert shares == sorted(shares) and shares[-1] > 0.8


def test_explorer_keeps_names_as_text_under_mathjax(new_page, site_url):
    page = new_page()
    open_page(page, f"{site_url}/chapters/04-unit-norm.html")
    page.locator("article").evaluate(
        """async (article, html) => {
          article.append(document.createRange().createContextualFragment(html));
          await MathJax.typesetPromise();
        }""",
        r'<div class="output_area"><p id="new">\(z\)</p>'
        + make_explorer_with_special_names()._repr_html_(),
    )
    expect(page.locator("#new mjx-container")).to_have_count(1)
    figure = FigureDriver(page, EXPLORER)
    assert sorted(name for _, name, _ in get_labels(figure)) == sorted(
        2 * SPECIAL_NAMES
    )
    expect(figure.root.locator("mjx-container")).to_have_count(0)
    figure.get_control("searchbox", "Find a country").fill("cote d'iv")
    expect(figure.root.locator(".found")).to_have_text("(Côte d’Ivoire)")


# What holds for all four


@each_figure
def test_a_vertical_swipe_scrolls_the_page(show_figure, title):
    figure = show_figure(title, "touch")
    before = figure.root.inner_html()
    assert figure.touch(([20, 160], [22, 40])) > 50
    assert figure.root.inner_html() == before


@each_figure
def test_the_picture_is_the_fallback_for_print_and_without_scripts(show_figure, title):
    live, dead = show_figure(title), show_figure(title, java_script_enabled=False)
    expect(live.page.locator("img")).to_be_hidden()
    live.page.emulate_media(media="print")
    for figure in (live, dead):
        expect(figure.page.locator("img")).to_be_visible()
        expect(figure.page.locator(".pcalib-live")).to_be_hidden()
        assert figure.page.locator("img").evaluate("img => img.naturalWidth") > 600


@each_figure
def test_two_copies_are_independent(show_figure, title):
    first = show_figure(title, body=2 * render_html(title))
    second = FigureDriver(first.page, title, nth=1)
    before = first.panels.first.inner_html()
    second.press_keys("+", "ArrowLeft")
    assert first.panels.first.inner_html() == before != second.panels.first.inner_html()


@each_figure
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_accessible_and_within_a_phone(show_figure, title, theme):
    figure = show_figure(title, "touch", theme=theme)
    figure.page.add_script_tag(path=ROOT / "node_modules" / "axe-core" / "axe.min.js")
    assert figure.page.evaluate("axe.run('.pcalib-figure')")["violations"] == []
    assert figure.page.evaluate("document.documentElement.scrollWidth") == 390
    figure.page.set_viewport_size({"width": 320, "height": 800})
    figure.page.wait_for_function("document.querySelector('svg').clientWidth <= 288")


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("04-unit-norm", DIRECTION),
        ("06-uncorrelated-scores", CORRELATION),
        ("07-best-approximation", SUBSPACE),
        ("problem-4", EXPLORER),
        ("problem-4-your-matrix", EXPLORER),
    ],
)
def test_figure_works_on_its_page(new_page, site_url, name, title):
    page = new_page("touch")
    open_page(page, f"{site_url}/chapters/{name}.html")
    open_folds(page)
    figure = FigureDriver(page, title)
    if title == EXPLORER:
        figure.press("(b)")
        figure.assert_value(
            "explained", 100 * low_rank(TRADE, 2, center="columns").explained
        )
        figure.press("Zoom in")
    before = figure.panels.first.inner_html()
    start = (
        figure.get_handle_position()
        if title in (DIRECTION, CORRELATION)
        else figure.get_center()
    )
    figure.drag("touch", start, start + [-60, 10])
    assert figure.panels.first.inner_html() != before
    assert (
        figure.panels.first.bounding_box()["width"]
        <= figure.root.bounding_box()["width"]
    )
