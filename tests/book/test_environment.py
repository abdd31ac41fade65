"""The declared dependencies, and Binder's start script."""

import ast
import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
LIBRARY = PYPROJECT["project"]["dependencies"]
BOOK, DEV = (PYPROJECT["dependency-groups"][group] for group in ("book", "dev"))


def normalise_names(requirements):
    names = (re.match(r"[\w.-]*", requirement)[0] for requirement in requirements)
    return {re.sub(r"[_.]", "-", name).lower() for name in names}


def list_imported_modules(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]


@pytest.mark.parametrize(
    ("directories", "requirements"),
    [
        (["pcalib"], [*LIBRARY, "ipython"]),  # imported only inside a notebook
        (["booktools", "chapters", "benchmarks", "tests"], [*LIBRARY, *BOOK, *DEV]),
    ],
)
def test_every_imported_package_is_declared(directories, requirements):
    declared = normalise_names([*requirements, "pcalib"])
    distributions = packages_distributions()
    undeclared = {
        (module, path.name)
        for directory in directories
        for path in (ROOT / directory).rglob("*.py")
        for module in list_imported_modules(path)
        if module in distributions
        and not normalise_names(distributions[module]) & declared
    }
    assert not undeclared


@pytest.mark.parametrize(
    ("file_name", "requirements"),
    [
        ("requirements.txt", [*LIBRARY, *BOOK]),
        ("requirements-dev.txt", [*LIBRARY, *BOOK, *DEV]),
    ],
)
def test_every_declared_package_is_pinned(file_name, requirements):
    pinned = normalise_names((ROOT / file_name).read_text().splitlines())
    assert not normalise_names(requirements) - pinned


@pytest.mark.skipif(sys.platform != "linux", reason="Binder runs on Linux")
def test_the_start_script_runs_its_command_with_one_blas_thread():
    code = (
        "import numpy, sys, threadpoolctl;"
        "print([pool['num_threads'] for pool in threadpoolctl.threadpool_info()]);"
        "sys.exit(7)"
    )
    result = subprocess.run(
        [ROOT / "start", sys.executable, "-c", code],
        env={**os.environ, "OPENBLAS_NUM_THREADS": "64"},
        capture_output=True,
        text=True,
    )
    assert (result.stdout, result.returncode) == ("[1]\n", 7)


def test_no_binder_directory_hides_the_root_configuration():
    assert not (ROOT / "binder").exists() and not (ROOT / ".binder").exists()
