"""Calls of Gather, for the fuzzer and the explorer."""

from acl_py.dtypes import INTEGERS
from acl_py.kernels.common.indexed_copy.cases import draw_block, draw_policy, index_data
from acl_py.kernels.core.cases import Cases, Draw
from acl_py.kernels.gather.config import GatherConfig
from acl_py.tensor_info import MAX_RANK, TensorInfo


def _build(draw: Draw) -> GatherConfig:
    picks, length = draw.shape(0, 4), draw.size()
    before = draw.shape(0, 3)
    shape = (*before, length, *draw_block(draw, MAX_RANK - len(before) - max(len(picks), 1)))
    return GatherConfig(
        TensorInfo(shape, draw.dtype()),
        TensorInfo(picks, draw.dtype(INTEGERS)),
        axis=len(before) - draw.choice((0, len(shape))),
        **draw_policy(draw),
    ).resolved()


CASES = Cases(
    example=GatherConfig(TensorInfo((5, 8), "float32"), TensorInfo((2, 3), "int32")),
    build=_build,
    data=index_data,
    keeps_nan_bits=lambda config: True,
)
