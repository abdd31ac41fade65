"""Repack wheels as archives of bytecode. ``compile.mjs`` runs this inside Pyodide.

Importing SymPy from bytecode takes about a sixth of the time that its source takes.
"""

import marshal
import warnings
from importlib.util import MAGIC_NUMBER
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

EXCLUDED_DIRECTORIES = {"tests", "benchmarks", "f2py", "include", "_pyinstaller"}
EXCLUDED_SUFFIXES = {".pyi", ".pxd", ".a", ".h"}
# PEP 552: flags for a hash-based file that is never checked, then an unused hash.
PYC_HEADER = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


def compile_archives(directory: Path) -> None:
    """Merge the zip files in each ``sources/NAME`` into ``output/NAME.zip``."""
    for group in (directory / "sources").iterdir():
        with ZipFile(directory / "output" / f"{group.name}.zip", "w") as archive:
            for path in sorted(group.iterdir()):
                with ZipFile(path) as source:
                    _copy_members(source, archive)


def _copy_members(source: ZipFile, archive: ZipFile) -> None:
    for name in source.namelist():
        path = PurePosixPath(name)
        is_excluded = EXCLUDED_DIRECTORIES & set(path.parts)
        if path.suffix in EXCLUDED_SUFFIXES or (is_excluded and "licenses" not in name):
            continue
        content = source.read(name)
        if path.suffix == ".py":
            with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
                code = compile(content, name, "exec", dont_inherit=True)
            name, content = f"{name}c", PYC_HEADER + marshal.dumps(code)
        archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
