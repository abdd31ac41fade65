"""Time and peak memory of `read_table` against `pd.read_csv`, at the size limit.

Run `python -m benchmarks.files` on Linux or macOS. Each call runs in a new process.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from pcalib.io import files, read_table


def create_tables() -> dict[str, pd.DataFrame]:
    """Return the blocks of rows that are repeated to fill each file."""
    rng = np.random.default_rng(0)
    normal = pd.DataFrame(rng.normal(size=(1000, 50)))
    digits = pd.DataFrame(rng.integers(10, size=(1000, 50)))
    gaps = normal.round(2).mask(rng.random(normal.shape) < 0.05)
    gaps.insert(0, "name", [f"r######-{k}" for k in range(1000)])
    return {
        "Full precision, 50 columns": normal,
        "One digit, 50 columns": digits,
        "Two decimals, 50 columns, 5% missing, row labels": gaps,
        "Two decimals, 4 columns": normal.iloc[:, :4].round(2),
        "Two decimals, 5,000 columns": pd.DataFrame(rng.normal(size=(50, 5000))).round(
            2
        ),
    }


def write_file(path: Path, table: pd.DataFrame, byte_count: int) -> None:
    """Repeat the rows up to `byte_count`, with the block's index in place of ######."""
    header, body = table.add_prefix("v").to_csv(index=False).encode().split(b"\n", 1)
    with path.open("wb") as file:
        file.write(header + b"\n")
        for index in range((byte_count - len(header) - 1) // len(body)):
            file.write(body.replace(b"######", b"%06d" % index))


def get_peak_bytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def measure_call(read: Callable[[Path], object], path: Path) -> tuple[float, float]:
    """Return the CPU seconds, and the growth of peak memory per byte of the file."""
    baseline, start = get_peak_bytes(), time.process_time()
    read(path)
    seconds = time.process_time() - start
    return seconds, (get_peak_bytes() - baseline) / path.stat().st_size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bytes", type=int, default=files.MAX_BYTES)
    byte_count = parser.parse_args().bytes
    print("| File | Seconds | pandas | Ratio | MB per MB | pandas |")
    print("|---|---|---|---|---|---|")
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with pool, TemporaryDirectory() as directory:
        path = Path(directory) / "table.csv"
        for name, table in create_tables().items():
            write_file(path, table, byte_count)
            seconds, memory = pool.submit(measure_call, read_table, path).result()
            base = pool.submit(measure_call, pd.read_csv, path).result()
            times = f"{seconds:.1f} | {base[0]:.1f} | {seconds / base[0]:.1f}"
            print(f"| {name} | {times} | {memory:.1f} | {base[1]:.1f} |", flush=True)


if __name__ == "__main__":
    main()
