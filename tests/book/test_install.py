"""Install the library as a reader would, and use it away from the checkout.

These tests download packages, so they run only on request: ``pytest -m install``.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[2]
ANALYSIS = """
import importlib.util, pathlib, sys

import pcalib
from pcalib import algebra, checks, classroom, figures, interactive, practice

assert pathlib.Path(pcalib.__file__).is_relative_to(sys.prefix), pcalib.__file__
for unwanted in ("jupyter_book", "sphinx", "IPython", "booktools"):
    assert importlib.util.find_spec(unwanted) is None, unwanted

Y = pcalib.read_table("usarrests.csv")
fit = pcalib.pca(Y, scale=True)
figures.biplot(fit).savefig("biplot.png")
interactive.correlation_cloud()._repr_html_()  # needs the packaged scripts
assert practice.Workbook("03-correlated-data").key("ex-3-1")  # needs the packaged keys
print(f"{fit.variances['PC1']:.4f}", pcalib.parallel_analysis(Y).n_components)
"""


def run(*command, cwd):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    """Build from a copy, so that the checkout is left as it was."""
    source = folder / "source"
    listed = run("git", "ls-files", "-co", "--exclude-standard", "-z", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", source, cwd=folder)
    (built,) = folder.glob("pcalib-*.whl")
    return built


def git_address(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_address])
def test_a_clean_install_draws_the_biplot_of_a_file(source, tmp_path):
    run(sys.executable, "-m", "venv", "clean", cwd=tmp_path)
    python = tmp_path / "clean" / ("Scripts" if os.name == "nt" else "bin") / "python"
    run(python, "-m", "pip", "install", "--no-compile", source(tmp_path), cwd=tmp_path)
    shutil.copy(ROOT / "data" / "usarrests.csv", tmp_path)

    printed = run(python, "-I", "-c", ANALYSIS, cwd=tmp_path)

    assert printed.split() == ["2.4802", "1"]  # 2.4802 is R's prcomp(...)$sdev[1]^2
    picture = (tmp_path / "biplot.png").read_bytes()
    assert picture.startswith(b"\x89PNG") and len(picture) > 20_000
