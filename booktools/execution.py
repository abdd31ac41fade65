"""Execute notebooks in parallel, and cache their outputs by a hash of their inputs."""

import atexit
import hashlib
import importlib
import json
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distributions
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

MAX_WORKERS = min(os.process_cpu_count() or 1, 4)
CELL_TIMEOUT_SECONDS = 600
KERNEL_OPTIONS = ("--InteractiveShell.colors=nocolor", "--log-level=ERROR")
INPUT_DIRECTORIES = ("pcalib", "data", "chapters/bookfigures")


def prepare_kernels() -> None:
    """Make the output and the thread count of kernels the same on every run."""
    os.environ.update(OPENBLAS_NUM_THREADS="1", TQDM_DISABLE="1")
    # On a new machine the first import builds a font cache and logs that to stderr.
    importlib.import_module("matplotlib.font_manager")


def get_code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the cells that a kernel runs."""
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def execute_notebook(path: Path, notebook: NotebookNode, max_attempts: int = 3) -> str:
    """Execute `notebook` in place, in `path.parent`. Return its error message or ""."""
    client = NotebookClient(
        notebook,
        timeout=CELL_TIMEOUT_SECONDS,
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": path.parent}},
        extra_arguments=list(KERNEL_OPTIONS),
    )
    try:
        client.execute()
    except (CellExecutionError, DeadKernelError) as error:
        return str(error)
    except RuntimeError as error:
        # The kernel never started, so no cell has run. Jupyter picks its ports before
        # it binds them, and another process can bind one in between.
        atexit.unregister(client._cleanup_kernel)
        if max_attempts == 1:
            return str(error)
        return execute_notebook(path, notebook, max_attempts - 1)
    return ""


def execute_all(notebooks: Mapping[Path, NotebookNode]) -> dict[Path, str]:
    """Execute `notebooks` in parallel, and return the errors of those that fail."""
    if not notebooks:
        return {}
    prepare_kernels()
    # Longest first, to balance the workers.
    paths = sorted(notebooks, key=lambda path: -len(get_code_cells(notebooks[path])))
    with ThreadPoolExecutor(MAX_WORKERS) as pool:
        errors = pool.map(execute_notebook, paths, map(notebooks.get, paths))
        return {path: error for path, error in zip(paths, errors, strict=True) if error}


def hash_shared_inputs(root: Path) -> str:
    """Hash everything outside a notebook on which its outputs can depend."""
    files = [
        path
        for directory in INPUT_DIRECTORIES
        for path in sorted((root / directory).rglob("*"))
        if "__pycache__" not in path.parts
    ]
    files.append(root / "booktools" / "reference.py")  # the API page imports it
    if matrix_path := os.environ.get("TRADE_MATRIX"):
        files.append(root / "chapters" / matrix_path)
    return _hash_json(
        sorted({f"{package.name}=={package.version}" for package in distributions()}),
        matrix_path,
        [
            (str(path), hashlib.sha256(path.read_bytes()).hexdigest())
            for path in files
            if path.is_file()
        ],
    )


def hash_notebook(notebook: NotebookNode) -> str:
    """Hash the code of `notebook`, and its Markdown, which the checks read."""
    return _hash_json([cell.source for cell in notebook.cells])


def fill_outputs(
    root: Path, book: Mapping[str, NotebookNode], cache_directory: Path
) -> tuple[dict[str, str], dict[str, str]]:
    """Replace the saved outputs of each page with cached or newly executed ones.

    Returns the cache key of each page, which changes whenever its outputs may have,
    and the error of each page that failed. A failed run is never cached.
    """
    shared_hash = hash_shared_inputs(root)
    keys = {page: _hash_json(shared_hash, hash_notebook(book[page])) for page in book}
    entries = {page: cache_directory / page / keys[page] for page in book}
    stale = {
        root / f"{page}.ipynb": page for page in book if not entries[page].exists()
    }
    errors_by_path = execute_all({path: book[page] for path, page in stale.items()})
    errors = {stale[path]: error for path, error in errors_by_path.items()}
    for page, entry in entries.items():
        cells = get_code_cells(book[page])
        if entry.exists():
            cached_outputs = json.loads(entry.read_bytes())
            for cell, outputs in zip(cells, cached_outputs, strict=True):
                cell.outputs = nbformat.from_dict(outputs)
        elif page not in errors:
            _write_cache_entry(entry, [cell.outputs for cell in cells])
    return keys, errors


def _write_cache_entry(entry: Path, outputs: list[list[NotebookNode]]) -> None:
    """Atomically write `entry`, and delete the page's older entries."""
    entry.parent.mkdir(parents=True, exist_ok=True)
    for old_entry in entry.parent.iterdir():
        old_entry.unlink()
    temporary_path = entry.with_suffix(".tmp")
    temporary_path.write_bytes(json.dumps(outputs).encode())
    temporary_path.replace(entry)


def _hash_json(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()
