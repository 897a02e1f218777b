"""Calls of Copy, for the fuzzer and the explorer."""

from acl_py.kernels.common.elementwise.broadcasting import draw_shapes
from acl_py.kernels.copy.config import CopyConfig
from acl_py.kernels.core.cases import Cases, Draw
from acl_py.tensor_info import TensorInfo


def _build(draw: Draw) -> CopyConfig:
    (whole, part), dtype = draw_shapes(draw, 1), draw.dtype()
    target = draw.dtype() if draw.choice((False, True)) else dtype
    return CopyConfig(TensorInfo(part, dtype), TensorInfo(whole, target))


CASES = Cases(
    example=CopyConfig(TensorInfo((6,), "int32"), TensorInfo((4, 6), "float32")),
    build=_build,
    keeps_nan_bits=lambda config: True,
)
