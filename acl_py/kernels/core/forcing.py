"""Checking what a caller forces on a kernel. Importing this loads OpenCL."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from acl_py.kernels.core.prepared import Choice
from acl_py.kernels.core.variant import find_variant
from acl_py.runtime.device import Device

if TYPE_CHECKING:
    from acl_py.kernels.core.kernel import Kernel


def forced_choice(
    kind: type[Kernel[Any]], device: Device, variant: str | None, wide: bool, size: int | None
) -> Choice:
    """Raises ValueError for a variant or a local size that does not exist."""
    if variant is not None:
        if (found := find_variant(kind.variants, variant)) is None:
            names = ", ".join(each.name for each in kind.variants)
            raise ValueError(f"unknown variant {variant!r}: {kind.config_type.op} has {names}")
        variant = found.name
    limit = device.info.max_group
    if size is not None and (type(size) is not int or not 1 <= size <= limit):
        raise ValueError(f"local_size must be an integer from 1 to {limit}, got {size!r}")
    return Choice(variant, wide, size)
