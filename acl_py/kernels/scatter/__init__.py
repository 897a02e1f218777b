"""Scatter: write or reduce blocks into dst at indexed places."""

from collections.abc import Collection, Mapping, Sequence

from acl_py.kernels.common.clear import ZERO_INIT
from acl_py.kernels.common.indices import bounds_guard
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.scatter.cases import CASES
from acl_py.kernels.scatter.config import ScatterConfig
from acl_py.kernels.scatter.reference import reference
from acl_py.kernels.scatter.reset import RESET_BLOCKS
from acl_py.kernels.scatter.variants import VARIANTS


class ScatterKernel(Kernel[ScatterConfig]):
    """ScatterND, in place: `dst[tuple(indices[i])] = reduction(dst[...], updates[i])`.

    The result is that of a loop over the indices in row-major order, rounding to the dtype at each
    step. So the last update wins, and a float sum is the same on every run and device.

    An element that no index picks keeps its bits, and "update" moves every bit. The other
    reductions write one NaN, the positive quiet one with no payload. "min" and "max" propagate NaN,
    leave one that dst holds as it is, and put -0 below +0.

    Attributes of `validate` and `configure`:
        reduction: "update", "add", "sub", "mul", "min", "max" or "mean". A mean is rounded to
            the dtype only at the end.
        zero_init: Clear dst first.
        bounds: What an index outside its axis does: "skip", "clip" or "raise".
        wrap_negative: Add the axis length, once, to a negative index.
        ordered: False allows any order, which can be faster for float sums. A NaN in such a
            sum of float32 or float64 may then have any bits.
        include_self: False leaves dst's own value out of the reduction, where an index picks it.
    """

    validate, configure = entry_points(ScatterConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = CASES
    preludes = (ZERO_INIT, RESET_BLOCKS)
    guard = bounds_guard(lambda config: config.dst.shape[: config.indices.shape[-1]])

    @staticmethod
    def uncut_axes(config: ScatterConfig) -> Collection[int]:
        return range(config.indices.shape[-1] or config.dst.rank)

    @staticmethod
    def followed_axes(config: ScatterConfig) -> Mapping[str, Sequence[int | None]]:
        return {"indices": [None] * config.indices.rank}
