"""pyopencl, loaded with its environment prepared, and the guard against use after a fork."""

import os
import sys
from pathlib import Path

from acl_py.runtime.cache_dir import prepare_caches
from acl_py.runtime.errors import DeviceError


def _list_intel_runtime() -> None:
    """Name pip's copy of Intel's CPU runtime to the ICD loader, which its wheel does not do."""
    vendors = os.environ.get("OCL_ICD_VENDORS")
    if sys.platform != "linux" or (vendors and not os.path.isdir(vendors)):  # one was chosen
        return
    # It is in the `lib` that holds site-packages, or under `pip install --target` inside them.
    for packages in map(Path, filter(None, sys.path)):
        for folder in (packages.parent.parent, packages / "lib"):
            if os.path.exists(library := folder.absolute() / "libintelocl.so"):
                os.environ.setdefault("OCL_ICD_FILENAMES", str(library))


prepare_caches()
_list_intel_runtime()
try:
    import pyopencl as cl
except ImportError as error:
    raise DeviceError(f"pyopencl did not load ({error}): run `pip install pyopencl`") from None

__all__ = ["POCL", "cl", "process"]

POCL = "Portable Computing Language"  # its platform's name


class _Process:
    """Whether this process may call OpenCL. A driver's threads do not survive a fork."""

    opened = False
    forked = False
    accesses = 0  # runs and reads so far, on any device

    def enter(self) -> None:
        """Call before any use of a driver. In a forked child it would hang, so raise instead."""
        if self.forked:
            raise DeviceError(
                "OpenCL was opened before this process forked, and cannot be used in the child: "
                'start workers with multiprocessing.get_context("spawn")'
            )
        self.opened = True

    def _after_fork(self) -> None:
        self.forked = self.opened


process = _Process()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=process._after_fork)
