"""pyopencl, loaded with its environment prepared, and the guard against use after a fork."""

import os

from acl_py.runtime.cache_dir import prepare_environment
from acl_py.runtime.errors import DeviceError

prepare_environment()
try:
    import pyopencl as cl
except ImportError as error:
    raise DeviceError(f"pyopencl did not load ({error}): run `pip install pyopencl`") from error

__all__ = ["cl", "process"]


class _Process:
    """Whether this process may call OpenCL. A driver's threads do not survive a fork."""

    opened = False
    forked = False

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
