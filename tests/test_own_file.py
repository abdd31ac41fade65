"""Chapter 9 must run to its end when only its path is changed."""

import re
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

CHAPTERS = Path(__file__).parents[1] / "chapters"
CELLS = nbformat.read(CHAPTERS / "09-your-own-file.ipynb", as_version=4).cells
PATH_LINE = 'path = "../data/usarrests.csv"'


def make_measurements(n, p, loading=1.0):
    rng = np.random.default_rng(0)
    Y = loading * rng.normal(size=(n, 1)) + rng.normal(size=(n, p))
    return pd.DataFrame(Y, [f"id{i}" for i in range(n)], [f"m{j}" for j in range(p)])


def make_untidy_table():
    table = make_measurements(40, 3) * [1e9, 1, 1e-6]
    table.iloc[3, 1] = np.nan
    rare = (np.arange(40) == 2).astype(int)
    return table.assign(kind=["a", "b"] * 20, batch=0.1, **{"$rare_$": rare})


def run_chapter(path, until=None, **settings):
    """Run the chapter's cells on another file, and return its variables.

    Each of `settings` replaces the value that the chapter assigns to that variable.
    """
    variables = {}
    for cell in CELLS:
        if until and until in cell.source:
            break
        if cell.cell_type == "code":
            source = cell.source
            for name, value in {"path": str(path), **settings}.items():
                assignment = f"{name} = {value!r}".replace("\\", "\\\\")
                source = re.sub(rf"(?m)^{name} = .*", assignment, source)
            exec(source, variables)
    return variables


def test_there_is_one_path_to_change():
    assert sum(cell.source.startswith(PATH_LINE) for cell in CELLS) == 1


@pytest.mark.parametrize("beside_the_book", [True, False])
def test_the_whole_page_runs_on_a_two_column_file(
    beside_the_book, tmp_path, monkeypatch
):
    make_measurements(30, 2).to_csv(tmp_path / "two.csv")
    monkeypatch.chdir(CHAPTERS if beside_the_book else tmp_path)
    assert run_chapter(tmp_path / "two.csv")["fit"].scores.shape == (30, 2)


@pytest.mark.parametrize(
    "table, scale, shape",
    [
        (make_untidy_table(), True, (39, 4)),
        (make_untidy_table(), False, (39, 4)),
        (make_measurements(8, 30), False, (8, 30)),
        (make_measurements(3, 2), True, (3, 2)),
    ],
    ids=["untidy", "untidy, unscaled", "wide", "smallest"],
)
def test_the_analysis_runs_on_awkward_files(table, scale, shape, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table.to_csv("mine.csv")
    variables = run_chapter("mine.csv", "## What to remember", scale=scale)
    assert variables["reconstruction"].shape == shape


def test_an_incomplete_column_is_named_and_leaving_it_out_restores_the_rows(
    tmp_path, capsys
):
    table = make_measurements(20, 3)
    table.iloc[:12, 2] = np.nan
    table.to_csv(tmp_path / "incomplete.csv")
    assert run_chapter(tmp_path / "incomplete.csv", "## Decide")["Y"].shape == (8, 3)
    assert "Missing values: {'m2': 12}" in capsys.readouterr().out
    assert run_chapter(tmp_path / "incomplete.csv", "## Decide", leave_out=["m2"])[
        "Y"
    ].shape == (
        20,
        2,
    )


def test_a_file_of_noise_is_called_noise(tmp_path, capsys):
    make_measurements(100, 5, loading=0).to_excel(tmp_path / "noise.xlsx")
    run_chapter(tmp_path / "noise.xlsx", "## Read the biplot")
    assert "does not exceed its threshold" in capsys.readouterr().out


def write_grouped_file(path):
    """Write 60 rows in 3 groups, with one value missing in each of the first 15.

    The last row has no group.
    """
    table = make_measurements(60, 5, loading=3)
    incomplete = table.copy()
    for row in range(15):
        incomplete.iloc[row, row % 5] = np.nan
    species = ["ash", "elm", "oak"] * 19 + ["ash", "elm", None]
    incomplete.assign(species=species).to_csv(path)
    return table


@pytest.mark.parametrize(("impute", "row_count"), [(False, 45), (True, 60)])
def test_groups_and_missing_values_need_only_the_path(
    impute, row_count, tmp_path, monkeypatch, capsys
):
    expected = write_grouped_file(tmp_path / "trees.csv")
    monkeypatch.chdir(CHAPTERS)
    settings = {"impute": True} if impute else {}
    variables = run_chapter(tmp_path / "trees.csv", "## Exercises", **settings)
    Y, groups = variables["Y"], variables["groups"]
    assert Y.shape == (row_count, 5)
    assert (Y - expected).abs().max(axis=None) < (5 if impute else 1e-12)
    assert groups.index.equals(Y.index)
    assert set(groups.dropna()) == {"ash", "elm", "oak"}
    assert groups.isna().sum() == 1
    assert variables["error"] < 0.7 * variables["baseline"]
    output = capsys.readouterr().out
    assert "Dropping keeps 45 of 60 rows, and discards 60 observed values." in output
    assert "Imputing keeps 60 of 60 rows." in output


def test_a_numeric_code_that_is_left_out_becomes_the_group_column(tmp_path):
    make_measurements(20, 3).assign(site=[4, 7] * 10).to_csv(tmp_path / "sites.csv")
    variables = run_chapter(tmp_path / "sites.csv", "## Decide", leave_out=["site"])
    assert (variables["group_column"], variables["Y"].shape) == ("site", (20, 3))


def test_a_file_with_no_complete_row_is_told_to_impute(tmp_path):
    table = make_measurements(40, 5, loading=3)
    table.mask(np.tile(np.eye(5, dtype=bool), (8, 1))).to_csv(tmp_path / "sparse.csv")
    with pytest.raises(ValueError, match="Set impute = True"):
        run_chapter(tmp_path / "sparse.csv", "## Decide")
    variables = run_chapter(tmp_path / "sparse.csv", "## Decide", impute=True)
    assert variables["Y"].count().sum() == 200
