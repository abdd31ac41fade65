"""Values saved by the R scripts in tests/r, and the book's data files."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[2]


def read_r_values(file_name):
    with open(ROOT / "tests/r" / file_name, newline="") as file:
        return {key: np.array(values, float) for key, *values in csv.reader(file)}


def read_dataset(name):
    return pd.read_csv(ROOT / "data" / f"{name}.csv", index_col=0)
