"""Sort: the elements along an axis in order, and where each came from."""

from collections.abc import Collection

from acl_py.kernels.common.ranking.cases import draw_rows, with_ties
from acl_py.kernels.core.cases import Cases, Draw
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.sort.config import SortConfig
from acl_py.kernels.sort.reference import reference
from acl_py.kernels.sort.variants import VARIANTS
from acl_py.tensor_info import TensorInfo


def _build(draw: Draw) -> SortConfig:
    src, axis = draw_rows(draw, 0)
    return SortConfig(src, axis=axis, descending=draw.choice((False, True))).resolved()


class SortKernel(Kernel[SortConfig]):
    """A stable sort along an axis: the `values`, with every bit kept, and their int64 `positions`.

    Of equal elements the earlier comes first, in either direction. NaN is larger than any number,
    and -0 equals +0. So the first k are what `TopKValuesKernel` gives.

    Attributes of `validate` and `configure`:
        axis: The axis to sort along. It may be negative.
        descending: Put the largest first.
    """

    validate, configure = entry_points(SortConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = Cases(
        example=SortConfig(TensorInfo((4, 10), "float32")),
        build=_build,
        data=with_ties,
        keeps_nan_bits=lambda config: True,
    )

    @staticmethod
    def uncut_axes(config: SortConfig) -> Collection[int]:
        return (config.axis % config.src.rank,)
