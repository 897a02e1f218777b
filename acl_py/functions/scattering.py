"""The function `scatter`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from acl_py.functions.repeating import repeatable
from acl_py.functions.scattering_elements import Sizes, scatter_into
from acl_py.kernels.indices import Bounds
from acl_py.kernels.scatter import ScatterKernel
from acl_py.kernels.scatter.config import Reduction

if TYPE_CHECKING:
    from acl_py.runtime.device import Device


@repeatable
def scatter(
    data: Any,
    indices: Any,
    updates: Any,
    *,
    reduction: Reduction = "update",
    zero_init: bool = False,
    bounds: Bounds = "raise",
    wrap_negative: bool = True,
    ordered: bool = True,
    out: Any = None,
    device: Device | str | None = None,
) -> Any:
    """A copy of `data` with `updates` written, or reduced, at `indices`.

    Args:
        data: A NumPy array, a list, a Tensor or a pyopencl array.
        indices: Integers. The last axis holds each index's components, one for each of the
            outermost axes of `data`.
        updates: Broadcast to `indices.shape[:-1] + data.shape[indices.shape[-1]:]`. A list or a
            Python scalar takes the dtype of `data`.
        out: Receives the result. `out=data` works in place, with no copy.
        device: By default, that of the arguments, or else `Device.default()`.

    The other arguments are `ScatterKernel`'s attributes, with NumPy's habits as defaults.
    """
    return scatter_into(
        ScatterKernel,
        (data, indices, updates),
        _shapes,
        out,
        device,
        reduction=reduction,
        zero_init=zero_init,
        bounds=bounds,
        wrap_negative=wrap_negative,
        ordered=ordered,
    )


def _shapes(data: Sizes, indices: Sizes) -> tuple[Sizes, Sizes]:
    return indices[:-1] + data[indices[-1] :] if indices else (), indices
