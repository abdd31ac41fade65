"""Principal component analysis, small enough to read.

The numerics are in `pcalib.core`. Start with `pcalib.core.pca`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pcalib import _unpickling  # noqa: F401
from pcalib.core.components import Components
from pcalib.core.covariance import pca_from_covariance
from pcalib.core.cross_validation import CrossValidation, pcr_cv
from pcalib.core.imputation import impute_low_rank
from pcalib.core.low_rank import LowRank, low_rank
from pcalib.core.pca import PCA, pca
from pcalib.core.pcr import PCR, pcr
from pcalib.core.preprocessing import center, centering_matrix, cov

if TYPE_CHECKING:
    from pcalib.io import read_table
    from pcalib.resampling import bootstrap, parallel_analysis

__all__ = [
    "PCA",
    "PCR",
    "Components",
    "CrossValidation",
    "LowRank",
    "bootstrap",
    "center",
    "centering_matrix",
    "cov",
    "impute_low_rank",
    "low_rank",
    "parallel_analysis",
    "pca",
    "pca_from_covariance",
    "pcr",
    "pcr_cv",
    "read_table",
]

# These need slow imports, so each is loaded on first access.
_LAZY = {
    "read_table": "pcalib.io",
    "bootstrap": "pcalib.resampling",
    "parallel_analysis": "pcalib.resampling",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'pcalib' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY})
