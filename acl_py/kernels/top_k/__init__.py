"""TopK: the k largest or smallest elements along an axis."""

from collections.abc import Collection
from typing import Any, TypeVar

from acl_py.kernels.common.ranking.cases import draw_rows, with_ties
from acl_py.kernels.common.ranking.rules import followed_axes
from acl_py.kernels.core.cases import Cases, Draw
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.top_k.config import TopKConfig, TopKValuesConfig
from acl_py.kernels.top_k.reference import top_k, top_k_values
from acl_py.kernels.top_k.variants import VARIANTS
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config

C = TypeVar("C", TopKConfig, TopKValuesConfig)


def _cases(config_type: type[C]) -> Cases:
    def build(draw: Draw) -> Config:
        src, axis = draw_rows(draw, 0)
        length = src.sizes[axis]
        k = min(length, draw.choice((2, 1, 5, length, draw.integer(0, length))))
        return config_type(src, k=k, axis=axis, largest=draw.choice((True, False))).resolved()

    example = config_type(TensorInfo((4, 10), "float32"), k=3)
    return Cases(example=example, build=build, data=with_ties, keeps_nan_bits=lambda config: True)


class _TopK(Kernel[C]):
    variants = VARIANTS
    followed_axes = staticmethod(followed_axes)

    @staticmethod
    def uncut_axes(config: Any) -> Collection[int]:
        return (config.axis % config.src.rank,)


class TopKKernel(_TopK[TopKConfig]):
    """The positions of the k largest or smallest elements along an axis, best first, as int64.

    Of equal elements the earlier comes first. NaN is larger than any number, and -0 equals +0.
    `TopKValuesKernel` gives the values too.

    Attributes of `validate` and `configure`:
        k: From 0 to the length of the axis.
        axis: The axis to search. It may be negative.
        largest: False gives the smallest.
    """

    validate, configure = entry_points(TopKConfig)
    reference = staticmethod(top_k)
    cases = _cases(TopKConfig)


class TopKValuesKernel(_TopK[TopKValuesConfig]):
    """`TopKKernel` with two outputs: the `values`, with every bit kept, and their `positions`."""

    validate, configure = entry_points(TopKValuesConfig)
    reference = staticmethod(top_k_values)
    cases = _cases(TopKValuesConfig)
