"""ArgMinMax: the position of the largest or smallest element along an axis."""

from acl_py.kernels.arg_min_max.config import ArgMinMaxConfig
from acl_py.kernels.arg_min_max.reference import reference
from acl_py.kernels.arg_min_max.variants import VARIANTS
from acl_py.kernels.common.ranking.cases import draw_rows, with_ties
from acl_py.kernels.common.ranking.rules import followed_axes
from acl_py.kernels.core.cases import Cases, Draw
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.tensor_info import TensorInfo


def _build(draw: Draw) -> ArgMinMaxConfig:
    src, axis = draw_rows(draw, 1)
    return ArgMinMaxConfig(
        src,
        operation=draw.choice(("max", "min")),
        axis=axis,
        keepdims=draw.choice((False, True)),
        select_last_index=draw.choice((False, True)),
    ).resolved()


class ArgMinMaxKernel(Kernel[ArgMinMaxConfig]):
    """`numpy.argmax` or `numpy.argmin` along an axis, as int64. NaN wins both, and -0 equals +0.

    Attributes of `validate` and `configure`:
        operation: "max" or "min".
        axis: The axis to search. It may be negative.
        keepdims: Keep that axis in dst, with size 1.
        select_last_index: Of equal extremes, give the last and not the first.
    """

    validate, configure = entry_points(ArgMinMaxConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = Cases(
        example=ArgMinMaxConfig(TensorInfo((4, 10), "float32"), axis=1),
        build=_build,
        data=with_ties,
        keeps_nan_bits=lambda config: True,
    )
    followed_axes = staticmethod(followed_axes)
