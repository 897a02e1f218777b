"""The kernels that the functions have configured."""

import functools
import struct
from typing import Any, TypeVar

import attrs
import numpy as np

from acl_py.functions._support.views import KEPT
from acl_py.kernels import Kernel
from acl_py.runtime.device import Device
from acl_py.tensor_info import TensorInfo

K = TypeVar("K", bound=Kernel[Any])

PLAIN = frozenset([str, bool, int, type(None)])


def configured(
    kind: type[K], device: Device, infos: tuple[TensorInfo | None, ...], attributes: dict[str, Any]
) -> K:
    try:
        slot = _slot(kind, device, infos, *attributes, *map(identity, attributes.values()))  # type: ignore[arg-type]
    except (TypeError, RecursionError):  # no rule accepts what cannot be hashed, and one says why
        slot = []
    if not slot:
        build: Any = kind.config_type
        slot.append(kind.from_config(build(*infos, **attributes), device=device))
    kernel: K = slot[0]
    return kernel


def identity(value: Any) -> tuple[object, ...]:
    """Equal only for values that are the same, as 1 and True are not, nor 0.0 and -0.0."""
    if (kind := type(value)) in PLAIN:
        return kind, value
    if isinstance(value, float | np.floating):
        return float, struct.pack("d", value)
    if isinstance(value, tuple | list):
        return tuple, *map(identity, value)
    if attrs.has(kind):
        return kind, *map(identity, attrs.astuple(value, recurse=False))
    return kind, value


@functools.lru_cache(maxsize=KEPT)
def _slot(*key: object) -> list[Any]:
    return []
