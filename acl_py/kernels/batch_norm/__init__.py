"""BatchNorm, for inference: each channel is normalised by statistics that are given."""

from collections.abc import Mapping, Sequence

import numpy as np

from acl_py.kernels.batch_norm.config import PER_CHANNEL, BatchNormConfig
from acl_py.kernels.batch_norm.reference import reference
from acl_py.kernels.common.row_wise.cases import draw_channels, draw_epsilon, draw_length
from acl_py.kernels.common.row_wise.geometry import RowWalks, Stages, affine_regions, computed_in
from acl_py.kernels.common.row_wise.variants import NORMALIZATION, RowWise
from acl_py.kernels.core.cases import Arrays, Cases, Draw
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.tensor_info import TensorInfo


def _stages(config: BatchNormConfig) -> Stages:
    return Stages(computed_in(config.src.dtype), centre_by="BY_SUM", given=("mean", "variance"))


def _walks(config: BatchNormConfig) -> RowWalks:
    """A row is all of one channel."""
    axes = {*range(config.src.rank)} - {1}
    return RowWalks.over(affine_regions(config, by_channel=True), axes, any_order=True)


def _build(draw: Draw) -> BatchNormConfig:
    src = draw_channels(draw, draw.size())
    if draw.integer(0, 9) == 9:
        src = TensorInfo((draw_length(draw),), src.dtype)
    vector = TensorInfo(src.sizes[1:2] or (1,), src.dtype)
    weight, bias = draw.choice((vector, None)), draw.choice((vector, None))
    return BatchNormConfig(src, vector, vector, weight, bias, epsilon=draw_epsilon(draw))


def _data(config: BatchNormConfig, arrays: Arrays, random: np.random.Generator) -> Arrays:
    return {"variance": abs(arrays["variance"])} if random.random() < 0.8 else {}


class BatchNormKernel(Kernel[BatchNormConfig]):
    """`dst = (src - mean) * (1 / sqrt(variance + epsilon)) * weight + bias`, for each channel.

    The steps are taken from left to right, and none is fused. float16 is computed as float32 and
    rounded once.

    src is (batch, channels, ...), or a vector, which has one channel. The other inputs are vectors
    of the channels, and `weight` and `bias` are each optional. dst may be src itself.

    Attributes of `validate` and `configure`:
        epsilon: It is rounded to float32, unless src is float64.
    """

    validate, configure = entry_points(BatchNormConfig)
    reference = staticmethod(reference)
    variants = RowWise(NORMALIZATION, _stages, _walks, lambda config: {"POWER": 0}).variants()
    cases = Cases(
        example=BatchNormConfig(
            TensorInfo((2, 3, 4, 4), "float32"), *[TensorInfo((3,), "float32")] * 4
        ),
        build=_build,
        data=_data,
        keeps_nan_bits=lambda config: True,
    )

    @staticmethod
    def followed_axes(config: BatchNormConfig) -> Mapping[str, Sequence[int | None]]:
        return dict.fromkeys(PER_CHANNEL, (1 if config.src.rank > 1 else None,))
