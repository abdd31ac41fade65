"""Run mutmut on a copy of pcalib/core, and print every mutant that survives.

``python -m benchmarks.mutation --help`` lists the options. See docs/mutation.md.
"""

import argparse
import ast
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from fnmatch import fnmatchcase
from pathlib import Path

ROOT = Path(__file__).parents[1]
MUTMUT = [sys.executable, "-m", "mutmut"]
# Left out: the slowest tests, and those that need the rest of the package.
EXCLUDED_TESTS = (
    "match_high or matches_high or long_sorted or millions or (large_tables and square)"
    " or (cv_matches and gasoline) or no_large_dependency or public_name or theorems"
    " or resampling or classroom or unpickling"
)
SETTINGS = f"""
[tool.mutmut]
source_paths = ["pcalib"]
do_not_mutate = ["*/_*.py", "*/resampling.py", "*/classroom.py"]
also_copy = ["data"]
pytest_add_cli_args = [
    "-W", "error", "-k", "not ({EXCLUDED_TESTS})", "--tb=no", "--assert=plain"
]
pytest_add_cli_args_test_selection = ["tests/core"]
use_git_change_detection = false
timeout_multiplier = 5
"""


class Undecorate(ast.NodeTransformer):
    """Write `@d def f` as `def f` and `f = d(f)`: mutmut skips what is decorated."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> list[ast.stmt]:
        calls = [
            ast.parse(f"{node.name} = {ast.unparse(decorator)}({node.name})").body[0]
            for decorator in reversed(node.decorator_list)
        ]
        node.decorator_list = []
        return [node, *calls]


def copy_project(directory: Path) -> None:
    """Copy the numerics, their tests and their data to `directory`."""
    ignore = shutil.ignore_patterns("__pycache__")
    for name in ["pcalib/core", "tests/core", "tests/r", "data"]:
        shutil.copytree(ROOT / name, directory / name, ignore=ignore)
    for name in ["__init__", "_unpickling", "resampling", "classroom"]:
        shutil.copy(ROOT / "pcalib" / f"{name}.py", directory / "pcalib")
    for path in directory.glob("pcalib/core/*.py"):
        tree = Undecorate().visit(ast.parse(path.read_bytes()))
        path.write_text(ast.unparse(tree), encoding="utf-8")
    (directory / "pyproject.toml").write_text(SETTINGS)


def list_mutants(pattern: str) -> list[str]:
    """The sorted names of the current directory's mutants that match `pattern`."""
    from mutmut.mutation.file_mutation import mutate_file_contents

    names = [
        f"pcalib.core.{path.stem}.{name}"
        for path in Path("pcalib/core").glob("[a-z]*.py")
        for name in mutate_file_contents(
            str(path), path.read_text("utf-8")
        ).mutant_names
    ]
    return sorted(name for name in names if fnmatchcase(name, pattern))


def print_survivors() -> None:
    """Print the changed lines of each mutant that was not killed, then the counts."""
    from mutmut.mutation.diff_apply import get_diff_for_mutant

    lines = subprocess.check_output([*MUTMUT, "results", "--all", "true"], text=True)
    results = dict(line.strip().split(": ") for line in lines.splitlines())
    for name, status in results.items():
        if status not in ("killed", "not checked"):
            print(f"{name}: {status}")
            for line in get_diff_for_mutant(name).splitlines()[2:]:
                if line.startswith(("-", "+")):
                    print(" ", line[0], line[1:].strip())
    print(dict(Counter(results.values())))


def main() -> None:
    parser = argparse.ArgumentParser(description="Mutation testing of pcalib/core.")
    parser.add_argument("pattern", nargs="?", default="*", help="such as '*.svd.*'")
    parser.add_argument("--sample", type=int, help="run this many random mutants")
    parser.add_argument("--seed", type=int, default=0, help="fixes the sample")
    options = parser.parse_args()
    os.nice(10)
    os.environ.update(OPENBLAS_NUM_THREADS="1", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    with tempfile.TemporaryDirectory(prefix="mutation-") as directory, chdir(directory):
        copy_project(Path(directory))
        selection = [options.pattern]
        if options.sample is not None:
            names = list_mutants(options.pattern)
            if not 1 <= options.sample <= len(names):
                parser.error(f"--sample must be from 1 to {len(names)}")
            selection = random.Random(options.seed).sample(names, options.sample)
            print(f"Sampled {len(selection)} of {len(names)} mutants.", flush=True)
        subprocess.run([*MUTMUT, "run", "--max-children", "1", *selection], check=True)
        print_survivors()


if __name__ == "__main__":
    main()
