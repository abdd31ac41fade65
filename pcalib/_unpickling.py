"""Load fits that were pickled before the numerics moved to `pcalib.core`.

A pickle names each class by its module and each field by its name. Importing this
module registers it under the former module names, with a loader for each class.
"""

import sys
from typing import Any

from pcalib.core import cross_validation, low_rank, pca, pcr, preprocessing, svd

FORMER_MODULES = [
    "approximation",
    "centering",
    "components",
    "cross_validation",
    "decomposition",
    "regression",
]


def _make_loader(current_class: type, **renamed_fields: str) -> type:
    """A class whose unpickled instances become instances of `current_class`."""

    def restore_state(self: Any, state: dict[str, Any]) -> None:
        object.__setattr__(self, "__class__", current_class)
        vars(self).update({renamed_fields.get(k, k): v for k, v in state.items()})

    return type("Loader", (current_class,), {"__setstate__": restore_state})


PCA = _make_loader(pca.PCA, _centred="_factor", _parts="_svd")
PCR = _make_loader(pcr.PCR, _mean="_y_mean")
Standardiser = _make_loader(
    preprocessing.Standardiser, rough="mean", fine="mean_correction"
)
Decomposition = svd.SVD
LowRank = low_rank.LowRank
CrossValidation = cross_validation.CrossValidation

sys.modules.update({f"pcalib.{name}": sys.modules[__name__] for name in FORMER_MODULES})
