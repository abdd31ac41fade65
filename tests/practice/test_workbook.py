"""The workbooks and saved keys match the pages, and mark correctly in any order."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from booktools import execution, ledger, pages, workbook
from booktools.exercises import find_exercises
from pcalib import practice
from pcalib.practice.common_errors import MESSAGES, UNSORTED
from pcalib.practice.keys import KEY_DIRECTORY, read_records
from pcalib.practice.marking import FunctionKey

ROOT = Path(__file__).parents[2]
BOOK = pages.notebooks(ROOT)
WORKBOOKS = [page for page in BOOK if pages.is_workbook(page)]
EXERCISES = {
    page: exercises
    for page, notebook in BOOK.items()
    if page not in WORKBOOKS and (exercises := find_exercises(notebook))
}
CHECK_CALL = re.compile(r'practice\.Workbook\("(.*)"\)\.check\(\s*"([\w-]+)"')


def make_lookup(key, slip=None):
    """Return a function that gives the stored result for each stored input."""

    def look_up(*arguments):
        for stored, case in key.trials:
            if all(map(np.array_equal, arguments, stored, strict=True)):
                return case.slips[slip] if slip else case.value

    return look_up


def get_answer(key, slip=None):
    if isinstance(key, FunctionKey):
        return make_lookup(key, slip)
    return key.slips[slip] if slip else key.value


def fill_blanks(source, answers):
    """Replace the blank of each name in `answers` with the given source code."""
    for name, code in answers.items():
        blank = rf"^({name} = \.\.\.|def {name}\(.*\):\n    return \.\.\.)$"
        source, count = re.subn(blank, f"{name} = {code}", source, flags=re.M)
        assert count == 1, name
    return source


@pytest.fixture
def run_all(tmp_path, monkeypatch, capsys):
    """Run a workbook in an empty directory; return its namespace and answer cells."""
    monkeypatch.chdir(tmp_path)

    def run(name):
        namespace, cells = {}, {}
        for cell in execution.get_code_cells(BOOK[name]):
            exec(cell.source, namespace)
            if call := CHECK_CALL.search(cell.source):
                cells[call[2]] = cell.source
        lines = capsys.readouterr().out.splitlines()
        assert lines
        assert all(line.endswith("Not answered yet.") for line in lines)
        return namespace, cells

    return run


@pytest.mark.parametrize("name", WORKBOOKS)
def test_saved_workbook_is_what_the_pages_generate(name):
    saved = BOOK[name].cells
    generated = workbook.build_cells(ROOT, name)
    assert [x.source for x in saved] == [x.source for x in generated], "make refresh"
    for cell in saved:
        assert not re.search(r"practice\.answer|# Solution|bookfigures", cell.source)
        assert not ledger.is_check_cell(cell)
    text = "".join(cell.source for cell in saved)
    assert ("b64decode" in text) == ("**Source.**" in text) == ("**Terms.**" in text)


@pytest.mark.parametrize("name", WORKBOOKS)
def test_every_key_is_right_after_run_all_in_reverse_order(name, run_all, capsys):
    namespace, cells = run_all(name)
    for label, source in reversed(cells.items()):
        keys = practice.Workbook(CHECK_CALL.search(source)[1]).key(label)
        namespace["expected"] = {name: get_answer(key) for name, key in keys.items()}
        exec(fill_blanks(source, {x: f"expected[{x!r}]" for x in keys}), namespace)
        lines = capsys.readouterr().out.splitlines()
        assert [": Right." in line for line in lines] == [True] * len(keys), lines


@pytest.mark.parametrize(
    ("part", "label", "name", "code"),
    [
        (1, "ex-1-1", "covariance", "np.cov([[1, 3, 5, 7], [2, 8, 4, 6]])"),
        (1, "ex-1-3", "excess", "n * (m - ybar) ** 2"),
        (2, "ex-5-2", "scores", "pca(Y).scores"),
        (3, "problem-1", "best_A", "C @ Y @ W"),
        (3, "problem-2", "formula", "(C @ X).T @ Y / (n - 1)"),
        (
            3,
            "problem-3",
            "correlations",
            "al.diag(V @ Lam @ V.T) ** -al.half @ V @ Lam**al.half",
        ),
        (3, "problem-4", "d_a", "np.linalg.svdvals(Y - Y.mean())[:2]"),
        (3, "problem-4", "d_a", "[510, 340]"),
        (4, "ex-9-2", "log_direction", "pca(np.log(pebbles)).directions.PC1[::-1]"),
    ],
)
def test_a_students_answer_after_run_all(part, label, name, code, run_all, capsys):
    namespace, cells = run_all(f"chapters/workbook-{part}")
    exec(fill_blanks(cells[label], {name: code}), namespace)
    (line,) = (x for x in capsys.readouterr().out.splitlines() if "Not ans" not in x)
    assert line.startswith(f"`{name}")
    assert line.endswith(": Right.")


@pytest.mark.parametrize("page", EXERCISES)
def test_each_answer_has_a_key_that_diagnoses_its_slips(page):
    exercises = EXERCISES[page]
    headings = [x for x in pages.items(BOOK[page]) if x.kind in ("Exercise", "Problem")]
    assert [x.item for x in exercises] == headings, "each heading must start a cell"
    assert len(exercises) >= (1 if "problem" in page else 3)
    saved = {label: list(x) for label, x in read_records(Path(page).name).items()}
    declared = {x.item.label: x.answer_names for x in exercises if x.answer_names}
    assert saved == declared, "make refresh"
    for exercise in (x for x in exercises if x.answer_names):
        question = "".join(cell.source for cell in exercise.question)
        for name, key in practice.Workbook(page).key(exercise.item.label).items():
            assert f"`{name}" in question, f"{exercise.item.name} never names {name}"
            case = key.trials[0][1] if isinstance(key, FunctionKey) else key
            for slip in case.slips:
                feedback = key.mark(get_answer(key, slip))
                assert feedback.status == "wrong", (name, slip)
                # Two standard slips can give the same value.
                assert slip in MESSAGES or feedback.message == slip, name


def test_every_key_file_belongs_to_a_page():
    assert {x.stem for x in KEY_DIRECTORY.iterdir()} <= {
        Path(x).name for x in EXERCISES
    }


@pytest.mark.parametrize("page", EXERCISES)
def test_each_exercise_links_to_its_workbook_and_run_all_ends_outside_it(page):
    notebook = BOOK[page].copy()
    workbook.add_workbook_links(notebook, workbook.find_workbooks(ROOT)[page])
    assert [x.source for x in notebook.cells] == [x.source for x in BOOK[page].cells]
    assert notebook.cells[-1].source.startswith("## Workbook")


def compute_unsorted(Y):
    E = Y - Y.mean(axis=0)
    return E, *np.linalg.eig(E.T @ E)


def compute_first_line(Y):
    _, _, V = compute_unsorted(Y)
    slope = V[1, 0] / V[0, 0]
    return Y[:, 1].mean() - slope * Y[:, 0].mean(), slope


def compute_contributions(Y):
    E, values, V = compute_unsorted(Y)
    return (E @ V[:, 0]) ** 2 / values[0]


def compute_least_loss(Y, q):
    return compute_unsorted(Y)[1][q:].sum()


@pytest.mark.parametrize(
    ("page", "label", "name", "attempt"),
    [
        ("05-geometry", "ex-5-3", "first_line", compute_first_line),
        (
            "10-when-pca-misleads",
            "ex-10-2",
            "contributions_to_first",
            compute_contributions,
        ),
        ("problem-1", "problem-1", "least_loss", compute_least_loss),
    ],
)
def test_unsorted_eig_is_diagnosed_on_every_run(page, label, name, attempt):
    for _ in range(3):
        feedback = practice.Workbook(page).mark(label, name, attempt)
        assert (feedback.status, feedback.message) == ("wrong", UNSORTED)


def test_unknown_names_are_rejected():
    with pytest.raises(ValueError, match="no answer keys for typo.ipynb"):
        practice.Workbook("typo.ipynb")
    with pytest.raises(ValueError, match="no exercise 'ex-1-1'"):
        practice.Workbook("problem-3.ipynb").check("ex-1-1", centred=1)
    with pytest.raises(ValueError, match="not for typo"):
        practice.Workbook("problem-3.ipynb").check("problem-3", typo=1)


def test_numbers_need_only_numpy_and_formulas_only_sympy(tmp_path):
    script = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "scipy", "matplotlib", "IPython"]))
from pcalib import practice
from pcalib.practice.keys import KEY_DIRECTORY, decode_key, read_records
practice.Workbook("01-variance.ipynb").check("ex-1-1", variance_of_totals=1)
practice.Workbook("00-refresher.ipynb").check("ex-0-4", best=lambda c: c)
assert "sympy" not in sys.modules
for path in KEY_DIRECTORY.iterdir():
    for records in read_records(path.stem).values():
        list(map(decode_key, records.values()))
practice.Workbook("01-variance.ipynb").check("ex-1-2", between=1)
"""
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True
    )
    assert result.stdout.count("Not right.") == 3, result.stderr
