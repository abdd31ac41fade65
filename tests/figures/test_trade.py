"""The trade matrix, its figures, and the notebook that runs on the reader's own."""

import re
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

from bookfigures import trade
from pcalib import low_rank, read_table
from pcalib.interactive.trade import validate_trade_matrix

ROOT = Path(__file__).parents[2]
CEPII = ROOT.parent / "shared" / "data" / "cepii-trade-2001-2010.rds"
SMALL = pd.DataFrame(
    [[np.nan, 1, 2], [3, np.nan, 4], [5, 6, 7]], list("abc"), list("abc")
)


@pytest.fixture(scope="module")
def Y():
    return read_table(ROOT / "data" / "faostat-trade-2001-2010.rds")


@pytest.fixture(scope="module")
def fit(Y):
    return low_rank(Y, 2, center="both")


def get_visible_names(axes):
    axes.get_figure().draw_without_rendering()
    return [text.get_text() for text in axes.texts if text.get_visible()]


def test_the_matrix_is_as_its_readme_says(Y):
    countries = read_table(ROOT / "data" / "faostat-countries.csv")
    assert Y.shape == (148, 148)
    assert list(Y.index) == list(Y.columns) == list(countries.index)
    assert not np.diag(Y).any()
    assert list(Y.stack().nlargest(2).index) == [("USA", "Japan"), ("USA", "Mexico")]
    assert round(np.expm1(Y.loc["USA", "Japan"]) / 1e6) == 285
    assert countries.region.nunique() == 6


def test_trade_matrix_fills_the_diagonal_and_aligns_the_columns():
    shuffled = SMALL[list("cab")]
    result = validate_trade_matrix(shuffled)
    assert result.to_numpy().tolist() == [[0, 1, 2], [3, 0, 4], [5, 6, 7]]
    assert list(result.columns) == list("abc")
    assert np.isnan(shuffled.loc["a", "a"])


def test_names_on_one_side_serve_for_both():
    for table in (SMALL.reset_index(drop=True), SMALL.T.reset_index(drop=True).T):
        result = validate_trade_matrix(table)
        assert list(result.index) == list(result.columns) == list("abc")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (SMALL.iloc[:2], "2 rows and 3 columns"),
        (SMALL.rename(index={"b": "a"}), "Two rows are named 'a'"),
        (SMALL.rename(columns={"b": "z"}), "'b' names a row but no column"),
        (SMALL.assign(b="x"), "Column 'b'"),
        (SMALL.replace(4, np.nan), "from 'b' to 'c' is nan"),
        (SMALL.replace(5, -np.inf), "from 'c' to 'a' is -inf"),
    ],
)
def test_invalid_trade_matrix_error_names_the_cause(table, message):
    with pytest.raises(ValueError, match=message):
        validate_trade_matrix(table)


def test_every_name_is_drawn_at_both_of_its_points(Y, fit):
    (axes,) = trade.plot_names(fit.u, fit.v, separate=False).axes
    for table, style in [(fit.u, trade.EXPORTER), (fit.v, trade.IMPORTER)]:
        drawn = {
            text.get_text(): text.get_position()
            for text in axes.texts
            if text.get_color() == style["color"] and text.get_text() in Y.index
        }
        assert list(drawn) == list(Y.index)
        assert np.array_equal(list(drawn.values()), table)
    assert trade.EXPORTER["color"] != trade.IMPORTER["color"]


@pytest.mark.parametrize("centring", ["grand", "columns", "both"])
def test_separated_names_do_not_overlap_and_stay_near_their_points(Y, centring):
    fit = low_rank(Y, 2, center=centring)
    figure = trade.plot_names(fit.u, fit.v)
    figure.draw_without_rendering()
    (axes,) = figure.axes
    texts = [text for text in axes.texts if text.get_text() in Y.index]
    assert [text.get_text() for text in texts] == 2 * list(Y.index)
    boxes = [text.get_window_extent() for text in texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    points = np.vstack([fit.u, fit.v])
    leader_starts = [start for start, _ in axes.collections[0].get_segments()]
    for box, point in zip(boxes, points, strict=True):
        is_covered = box.padded(1.01).contains(*axes.transData.transform(point))
        assert is_covered or np.isclose(leader_starts, point).all(axis=1).any()
    shifts = np.hypot(*(points - [text.get_position() for text in texts]).T)
    assert np.median(shifts) < 0.03 * np.ptp(points, axis=0).max()


def test_name_plot_is_an_enlargeable_svg_with_names_as_text():
    names = [r"$\nonsense$", "<b>&"]
    points = pd.DataFrame([[0.1, 0.2], [-0.3, 0.1]], names)
    svg, metadata = trade.plot_names(points, points, names[0])._repr_svg_()
    root = ElementTree.fromstring(svg)
    assert set(names) <= {text.text for text in root.findall(".//{*}text")}
    assert int(root.get("width")) > 2 * metadata["width"]


def test_a_zoom_shows_every_name_in_its_window_and_none_overlap(fit):
    (axes,) = trade.plot_windows(
        fit.u, fit.v, {"F": (-0.152, -0.108, -0.118, -0.046)}
    ).axes
    x, y = pd.concat([fit.u, fit.v]).T.to_numpy()
    inside = (abs(x + 0.13) <= 0.022) & (abs(y + 0.082) <= 0.036)
    names = np.tile(fit.u.index, 2)[inside]
    assert len(names) > 20
    assert sorted(get_visible_names(axes)) == sorted(names)
    boxes = [text.get_window_extent() for text in axes.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize("countries", [["Russia"], ["Russia", "Ukraine", "Hungary"]])
def test_a_window_around_countries_shows_them_and_fits_in_the_plot(fit, countries):
    window = trade.compute_window(fit.u.loc[countries])
    (axes,) = trade.plot_windows(fit.u, fit.v, {"1": window}).axes
    assert set(countries) <= set(get_visible_names(axes))
    (axes,) = trade.plot_names(fit.u, fit.v, windows={"1": window}).axes
    assert axes.viewLim.contains(*window[::2])
    assert axes.viewLim.contains(*window[1::2])


def test_an_empty_window_has_no_names(fit):
    (axes,) = trade.plot_windows(fit.u, fit.v, {"1": (0.5, 0.6, 0.5, 0.6)}).axes
    assert not axes.texts


def test_dense_window_reports_omitted_name_count():
    points = pd.DataFrame(np.zeros((30, 2)), [f"Country number {k}" for k in range(30)])
    (axes,) = trade.plot_windows(points, points, {"A": (-1, 1, -1, 1)}).axes
    omitted_count = 60 - len(get_visible_names(axes))
    assert axes.get_title("right") == f"names omitted: {omitted_count}"


def test_names_are_never_read_as_mathematics():
    name = r"$\nonsense$"
    points = pd.DataFrame([[0.1, 0.2], [-0.3, 0.1]], [name, "b"])
    for figure in (
        trade.plot_windows(points, points, {name: (-1, 1, -1, 1)}),
        trade.plot_regions(points, points, pd.Series(name, points.index)),
    ):
        assert figure._repr_png_()[0].startswith(b"\x89PNG")


def run_notebook_for_singular_values(path, monkeypatch):
    monkeypatch.setenv("TRADE_MATRIX", str(path))
    notebook = nbformat.read(ROOT / "chapters" / "problem-4-your-matrix.ipynb", 4)
    NotebookClient(notebook).execute(cwd=ROOT / "chapters")
    outputs = [out for cell in notebook.cells for out in cell.get("outputs", [])]
    assert not [out for out in outputs if out.get("name") == "stderr"]
    text = "".join(out.get("text", "") for out in outputs)
    return re.findall(r"d1 = ([\d.]+), d2 = ([\d.]+)", text)


@pytest.mark.skipif(not CEPII.exists(), reason="the CEPII matrix is not distributed")
def test_the_notebook_prints_rs_singular_values_for_the_cepii_matrix(monkeypatch):
    readme = CEPII.with_name("README.md").read_text(encoding="utf-8")
    expected = re.findall(r"\| (\d+\.\d+) \| (\d+\.\d+) \|", readme)
    assert len(expected) == 3
    assert run_notebook_for_singular_values(CEPII, monkeypatch) == expected


def test_the_notebook_runs_on_a_small_csv_with_a_missing_diagonal(
    tmp_path, monkeypatch
):
    flows = np.random.default_rng(0).uniform(5, 20, (5, 5)) * (1 - np.eye(5))
    names = ["NA", "São Tomé", "<b>", "$x$", "Korea, South"]
    pd.DataFrame(flows, names, names).replace(0, np.nan).to_csv(tmp_path / "flows.csv")
    C = np.eye(5) - 1 / 5
    expected = [
        np.linalg.svdvals(M)[:2]
        for M in (flows - flows.mean(), C @ flows, C @ flows @ C)
    ]
    printed = run_notebook_for_singular_values(tmp_path / "flows.csv", monkeypatch)
    np.testing.assert_allclose(np.array(printed, float), expected, atol=1e-7)
