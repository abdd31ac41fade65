"""Build the runtime that the site serves: ``python -m booktools.marker.runtime``.

Pyodide comes from ``node_modules``, and the wheels from pip, at the versions that
``requirements.txt`` pins. Pyodide compiles them under Node.js, so the bytecode suits
the browser's Python whichever version runs this module.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
RUNTIME_DIRECTORY = Path("_build", "marker-runtime")
PYODIDE_FILES = [
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
]
ARCHIVES = {"numpy": ["numpy"], "sympy": ["sympy", "mpmath", "lark"]}
PIP_OPTIONS = """--quiet --disable-pip-version-check --no-deps --only-binary :all:
--python-version 3.14 --platform pyemscripten_2026_0_wasm32"""


def build_runtime(root: Path) -> None:
    """Replace `RUNTIME_DIRECTORY`, which exists only after a complete build."""
    pyodide = root / "node_modules" / "pyodide"
    with tempfile.TemporaryDirectory() as name:
        # Each subdirectory of `sources` holds the zip files for one archive.
        sources, output = Path(name, "sources"), Path(name, "output")
        for archive, packages in ARCHIVES.items():
            subprocess.run(
                [sys.executable, "-m", "pip", "download", *PIP_OPTIONS.split()]
                + ["-c", root / "requirements.txt", "-d", sources / archive, *packages],
                check=True,
            )
        for directory in (sources / "python_stdlib", output):
            directory.mkdir()
        shutil.copy(pyodide / "python_stdlib.zip", sources / "python_stdlib")
        script = Path(__file__).with_name("compile.mjs")
        subprocess.run(["node", script, name], check=True)
        for filename in PYODIDE_FILES:
            shutil.copy(pyodide / filename, output)
        destination = root / RUNTIME_DIRECTORY
        shutil.rmtree(destination, ignore_errors=True)
        destination.parent.mkdir(exist_ok=True)
        shutil.move(output, destination)


if __name__ == "__main__":
    build_runtime(ROOT)
