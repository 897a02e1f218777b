"""Calls of ShuffleChannels, for the fuzzer and the explorer."""

from acl_py.kernels.core.cases import Cases, Draw
from acl_py.kernels.shuffle_channels.config import ShuffleChannelsConfig
from acl_py.tensor_info import MAX_RANK, TensorInfo


def _build(draw: Draw) -> ShuffleChannelsConfig:
    group = draw.choice((2, 3, 4, 1, 8, None)) or draw.size(1)
    channels = group * draw.size()
    others = draw.shape(0, MAX_RANK - 1, edges=(1024, 4096))  # a long row, a tile
    axis = draw.integer(0, len(others))
    info = TensorInfo((*others[:axis], channels, *others[axis:]), draw.dtype())
    return ShuffleChannelsConfig(info, info, group=group, axis=axis - draw.choice((0, info.rank)))


CASES = Cases(
    example=ShuffleChannelsConfig(TensorInfo((1, 6, 2, 2), "float32"), group=2),
    build=_build,
    keeps_nan_bits=lambda config: True,
)
