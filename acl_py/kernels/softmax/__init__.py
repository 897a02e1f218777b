"""Softmax and its logarithm, along an axis."""

import math
from pathlib import Path

from acl_py.dtypes import FLOATS
from acl_py.kernels.common.row_wise.cases import draw_length, mostly_finite
from acl_py.kernels.common.row_wise.geometry import RowWalks, Stages, computed_in
from acl_py.kernels.common.row_wise.variants import RowWise
from acl_py.kernels.core.cases import Cases, Draw, Tail
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.softmax.config import SoftmaxConfig
from acl_py.kernels.softmax.reference import reference
from acl_py.tensor_info import TensorInfo


def _axis(config: SoftmaxConfig) -> tuple[int]:
    return (config.axis % config.src.rank,)


def _build(draw: Draw) -> SoftmaxConfig:
    length, before, after = draw_length(draw), draw.shape(0, 4), draw.shape(0, 3)
    src = TensorInfo((*before, length, *draw.choice(((), after))), draw.dtype(FLOATS))
    axis = len(before) - draw.choice((0, src.rank))
    return SoftmaxConfig(src, axis=axis, log=draw.choice((False, True)))


class SoftmaxKernel(Kernel[SoftmaxConfig]):
    """`dst = exp(src) / sum(exp(src))` along an axis, or its logarithm.

    With `y = x - max(x)` and `s` the pairwise sum of `exp(y)`, as in `ReductionKernel`, softmax is
    `exp(y) * (1 / s)` and log-softmax is `y - log(s)`. float16 is computed as float32 and rounded
    once. A row that holds NaN or infinity, or nothing but minus infinity, gives NaN.

    An entry more than 104 below the maximum (746 in float64) adds exactly nothing. So masked
    entries at the end of a row change no bit of the others. dst may be src itself.

    Attributes of `validate` and `configure`:
        axis: The axis to normalise. It may be negative.
        log: Give the logarithm.
    """

    validate, configure = entry_points(SoftmaxConfig)
    reference = staticmethod(reference)
    variants = RowWise(
        Path(__file__).with_name("softmax.cl"),
        stages=lambda config: Stages(computed_in(config.src.dtype), centre_by="BY_MAXIMUM"),
        walks=lambda config: RowWalks.over([config.src.region, config.dst.region], _axis(config)),
        macros=lambda config: {"LOG": config.log, "ZEROES_NAN": config._zeroes_nan},
    ).variants(rereads=True)
    cases = Cases(
        example=SoftmaxConfig(TensorInfo((4, 10), "float32")),
        build=_build,
        data=mostly_finite,
        keeps_nan_bits=lambda config: True,
        zero_terms=lambda config, _: {
            "src": Tail(config.axis, -math.inf),
            "dst": Tail(config.axis),
        },
    )
    uncut_axes = staticmethod(_axis)
