"""A validation-rules engine and OpenCL tensor executor, modelled on Arm Compute Library."""

import functools

from acl_py import _exports, _moved
from acl_py import validate as validate

__all__ = list(_exports.STARRED)
__getattr__ = functools.partial(_exports.load, __name__)


def __dir__() -> list[str]:
    return sorted({*globals(), *_exports.HOMES})


_moved.install()
