"""Calls of GatherND, for the fuzzer and the explorer."""

from acl_py.dtypes import INTEGERS
from acl_py.kernels.common.indexed_copy.cases import draw_block, draw_policy, index_data
from acl_py.kernels.core.cases import Cases, Draw
from acl_py.kernels.gather_nd.config import GatherNDConfig
from acl_py.tensor_info import MAX_RANK, TensorInfo


def _build(draw: Draw) -> GatherNDConfig:
    batch, picks = draw.shape(0, 3), draw.shape(0, 4)
    indexed = draw.shape(1, MAX_RANK - len(batch))
    block = draw_block(draw, MAX_RANK - len(batch) - max(len(picks), len(indexed)))
    return GatherNDConfig(
        TensorInfo(batch + indexed + block, draw.dtype()),
        TensorInfo((*batch, *picks, len(indexed)), draw.dtype(INTEGERS)),
        batch_dims=len(batch),
        **draw_policy(draw),
    ).resolved()


CASES = Cases(
    example=GatherNDConfig(TensorInfo((5, 6, 4), "float32"), TensorInfo((3, 2), "int32")),
    build=_build,
    data=index_data,
    keeps_nan_bits=lambda config: True,
)
