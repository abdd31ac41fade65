"""The moving figures, as far as they can be tested without a browser."""

import gzip
import json
import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from pcalib import classroom, interactive, low_rank, read_table

TRADE = read_table(Path(__file__).parents[2] / "data" / "faostat-trade-2001-2010.rds")
RANDOM = np.random.default_rng(0).normal(size=(5000, 5))
SQUARE = pd.DataFrame(RANDOM[:5], index=list("abcde"), columns=list("abcde"))
FIGURES = {
    "direction": lambda: interactive.turn_direction(classroom.correlated_pair()),
    "correlation": interactive.correlation_cloud,
    "subspace": lambda: interactive.best_fit_3d(RANDOM[:60, :3]),
    "trade": lambda: interactive.trade_explorer(TRADE),
}


class Output(HTMLParser):
    """A figure's HTML: its tags, its data, and its static picture."""

    def __init__(self, figure):
        super().__init__()
        self.tags, self.texts = [], []
        self.html = figure._repr_html_()
        self.feed(self.html)
        self.data = json.loads(self.texts[1])
        self.svg = unquote(self.image["src"].removeprefix("data:image/svg+xml,"))
        marks = ElementTree.fromstring(self.svg).findall(".//{*}text")
        self.words = ["".join(mark.itertext()) for mark in marks]

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        if tag == "img":
            self.image = dict(attrs)

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize("make", FIGURES.values(), ids=FIGURES)
def test_output_is_small_repeatable_and_self_contained(make):
    output = Output(make())
    assert output.html.startswith('<div class="pcalib-figure"')
    assert output.html == make()._repr_html_()
    assert len(gzip.compress(output.html.encode())) < 100_000
    assert set(re.findall(r"https?://([\w.]+)", output.html)) == {"www.w3.org"}
    assert re.fullmatch(r"<Interactive figure: [^<>]{10,50}>", repr(make()))
    assert len(output.image["alt"]) > 100


def test_static_pictures_show_the_librarys_numbers():
    assert "Total 2.086, at every angle" in Output(FIGURES["direction"]()).words
    top = np.linalg.eigvalsh([[1, 1.2], [1.2, 2.25]])[-1]
    assert f"{top:.3f}" in Output(FIGURES["correlation"]()).words
    least = np.linalg.eigvalsh(59 * np.cov(RANDOM[:60, :3].T))[0]
    assert f"Squared residuals: {least:.1f}" in Output(FIGURES["subspace"]()).words
    trade = Output(interactive.trade_explorer(TRADE, "columns", "Brazil"))
    assert "Flows from Brazil" in trade.words
    assert len(set(trade.words) & set(TRADE.index)) > 40
    fit = low_rank(TRADE, 2, center="columns")
    assert "{:.1%} and {:.1%}".format(*fit.explained) in trade.image["alt"]
    assert not any(
        f"{d:.1f}" in trade.image["alt"] for d in fit.d
    )  # Problem 4's answer


def test_rows_that_are_not_drawn_still_count():
    output = Output(interactive.turn_direction(RANDOM[:, :2]))
    assert len(output.data["points"]) == 1000
    np.testing.assert_allclose(output.data["covariance"], np.cov(RANDOM[:, :2].T))
    assert "all 5000 rows; 1000 are drawn" in output.image["alt"]


@pytest.mark.parametrize(
    "name", ["</script><b>", "<!--<script>", "\"'&amp;", "$x$", "100% #1", "中国 🌾"]
)
def test_names_stay_text(name):
    Y = SQUARE.rename(index={"a": name}, columns={"a": name})
    for figure in [
        interactive.trade_explorer(Y, exporter=name, unit=name),
        interactive.turn_direction(Y.iloc[:, :2]),
        interactive.best_fit_3d(Y.iloc[:, :3]),
    ]:
        output = Output(figure)
        assert output.tags == ["div", "style", "img", "div", "script", "script"]
        assert output.data["names"][0] == name
        assert name in output.words


def test_control_character_leaves_valid_svg():
    Y = SQUARE.rename(index={"a": "x\x01y"}, columns={"a": "x\x01y"})
    assert "x y" in Output(interactive.trade_explorer(Y)).words


@pytest.mark.parametrize("unit", [1e-30, 1e-4, 1, 1e6, 1e30])
def test_any_units_and_degenerate_data_can_be_drawn(unit):
    x = unit * RANDOM[:20, 0]
    for figure in [
        interactive.turn_direction(unit * RANDOM[:20, :2]),
        interactive.turn_direction(np.c_[x, 0 * x]),
        interactive.best_fit_3d(unit * RANDOM[:20, :3]),
        interactive.best_fit_3d(np.c_[x, x, x]),
        interactive.trade_explorer(unit * SQUARE),
        interactive.trade_explorer(unit * np.outer([-1, 0, 1], [1, 0, -1])),
    ]:
        output = Output(figure)
        assert not re.search("NaN|Infinity|undefined", output.svg + output.image["alt"])


def test_a_missing_diagonal_counts_as_zero():
    missing, zeros = (SQUARE.mask(np.eye(5, dtype=bool), fill) for fill in (np.nan, 0))
    explore = interactive.trade_explorer
    assert explore(missing).data == explore(zeros).data != explore(SQUARE).data
    assert missing.isna().sum().sum() == 5


@pytest.mark.parametrize(
    ("call", "arguments", "message"),
    [
        ("turn_direction", [RANDOM[:9, :3]], "needs 2 columns, but Y has 3"),
        ("turn_direction", [RANDOM[:2, :2]], "at least 3"),
        ("turn_direction", [RANDOM[0]], "must be a table"),
        ("turn_direction", [[[1, 2], [3, np.nan], [4, 5]]], "missing value"),
        ("turn_direction", [np.ones((5, 2))], "constant"),
        ("best_fit_3d", [RANDOM[:9, :2]], "needs 3 columns, but Y has 2"),
        ("best_fit_3d", [RANDOM[:3, :3]], "at least 4"),
        ("best_fit_3d", [SQUARE.iloc[:, :3].assign(b="text")], "'b'.* not numeric"),
        ("trade_explorer", [SQUARE.iloc[:4]], "4 rows and 5 columns"),
        ("trade_explorer", [SQUARE.assign(b=np.nan)], "from 'a' to 'b'"),
        ("trade_explorer", [SQUARE, "rows"], "centring must be one of"),
        ("trade_explorer", [SQUARE, "both", "z"], "no row of Y is named 'z'"),
        ("trade_explorer", [np.zeros((4, 4))], "nothing is left"),
        ("trade_explorer", [np.add.outer([0.1, 0.7, 3], [1, 0.3, 9])], "by 'both'"),
        ("trade_explorer", [np.eye(501)], "at most 500 countries"),
    ],
)
def test_bad_input_is_named(call, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(interactive, call)(*arguments)
