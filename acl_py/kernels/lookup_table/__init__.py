"""LookupTable: pick values along an axis, by an index for each element of dst."""

from collections.abc import Mapping, Sequence

from acl_py.kernels.common.indices import bounds_guard
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.lookup_table.cases import CASES
from acl_py.kernels.lookup_table.config import LookupTableConfig, table_axes, table_length
from acl_py.kernels.lookup_table.reference import reference
from acl_py.kernels.lookup_table.variants import VARIANTS


class LookupTableKernel(Kernel[LookupTableConfig]):
    """`numpy.take_along_axis`, with its broadcasting. Indices are integers or floats.

    Attributes of `validate` and `configure`:
        axis: An integer or, at rank 4, "batch", "feature", "y" or "x". With "xyf", src is
            (B, F, Y, X), indices and dst are (B, 1, 1, K), and an index counts through F, Y, X.
        bounds: What an index outside the axis does: "skip" gives zero, "clip" or "raise".
        wrap_negative: Add the axis length, once, to a negative index.
    """

    validate, configure = entry_points(LookupTableConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = CASES
    guard = bounds_guard(lambda config: (table_length(config),))

    @staticmethod
    def followed_axes(config: LookupTableConfig) -> Mapping[str, Sequence[int | None]]:
        picked = table_axes(config)
        return {"src": [None if axis in picked else axis for axis in range(config.src.rank)]}
