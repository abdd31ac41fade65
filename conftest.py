"""Make nbval compare every answer key and every output, except pictures."""

import pytest
from nbval import kernel
from nbval.plugin import IPyNbCell

from booktools.answer_keys import find_stale_keys
from booktools.execution import prepare_kernels
from booktools.refresh import drop_pictures
from pcalib.practice.declaration import RECORDING_VARIABLE


def pytest_configure(config):
    if not config.option.nbval:
        return
    prepare_kernels()
    compare = IPyNbCell.compare_outputs

    def compare_without_pictures(cell, fresh, saved):
        drop_pictures(fresh)
        if stale := find_stale_keys(cell.path.stem, fresh):
            pytest.fail(f"the saved keys of {stale} are stale: refresh {cell.path}")
        return compare(cell, fresh, saved)

    start = kernel.start_new_kernel

    def start_twice(**options):
        # Two kernels that start together can pick the same port. No cell has run yet.
        try:
            return start(**options)
        except RuntimeError:
            return start(**options)

    patch = pytest.MonkeyPatch()
    patch.setenv(RECORDING_VARIABLE, "1")
    patch.setattr(kernel, "start_new_kernel", start_twice)
    patch.setattr(IPyNbCell, "compare_outputs", compare_without_pictures)
    config.add_cleanup(patch.undo)
