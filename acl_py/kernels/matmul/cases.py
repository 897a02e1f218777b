"""Calls of the matrix products, for the fuzzer and the explorer."""

from acl_py.dtypes import NUMBERS, DType
from acl_py.integers import round_up
from acl_py.kernels.common.epilogue import draw_epilogue
from acl_py.kernels.common.exact import DOT_BLOCK
from acl_py.kernels.common.product.quantized import BYTES, draw_optional, moderate_data
from acl_py.kernels.core.cases import Arrays, Cases, Draw, Tail
from acl_py.kernels.matmul.config import MatMulConfig, QuantizedMatMulConfig
from acl_py.tensor_info import TensorInfo


def _stretchable(draw: Draw, shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(draw.choice((size, 1)) for size in shape[draw.integer(0, len(shape)) :])


def _inputs(draw: Draw, *dtypes: DType, unit: int = 1) -> tuple[TensorInfo, TensorInfo]:
    depth = draw.size(edges=(DOT_BLOCK, 2 * DOT_BLOCK))
    height, width, batch = draw.size(edges=(144,)), draw.size(edges=(512,)), draw.shape(0, 3)
    depth, width = round_up(depth, unit), round_up(width, unit)
    lhs, rhs = (*batch, height, depth), (*_stretchable(draw, batch), depth, width)
    if draw.choice((False, True)):
        lhs, rhs = (*rhs[:-2], height, depth), (*batch, depth, width)
    lhs, rhs = (draw.choice((each, each, each, (depth,))) for each in (lhs, rhs))
    return TensorInfo(lhs, dtypes[0]), TensorInfo(rhs, dtypes[-1])


def _build(draw: Draw) -> MatMulConfig:
    dtype = draw.dtype(NUMBERS)
    inputs = _inputs(draw, dtype, unit=draw.choice((1, 1, 4)))
    config = MatMulConfig(*inputs, epilogue=draw_epilogue(draw, dtype)).resolved()
    if draw.choice((False, True)):
        bias = draw.choice((config.dst.sizes, _stretchable(draw, config.dst.sizes)))
        return config.replace(bias=TensorInfo(bias, dtype))
    return config


def _build_quantized(draw: Draw) -> QuantizedMatMulConfig:
    lhs, rhs = _inputs(draw, draw.dtype(BYTES), draw.choice(BYTES))
    shape = QuantizedMatMulConfig(lhs, rhs).resolved().dst.sizes
    optional = draw_optional(
        draw,
        bias=(_stretchable(draw, shape), "int32"),
        lhs_zero=(_stretchable(draw, (*lhs.sizes[:-1], 1)), lhs.dtype),
        rhs_zero=(_stretchable(draw, (*rhs.sizes[:-2], 1, *rhs.sizes[1:][-1:])), rhs.dtype),
        scale=(_stretchable(draw, shape), "float32"),
    )
    return QuantizedMatMulConfig(lhs, rhs, **optional)


def _zero_terms(config: MatMulConfig, arrays: Arrays) -> dict[str, Tail]:
    return {"lhs": Tail(-1), "rhs": Tail(max(config.rhs.rank - 2, 0))}


_EXAMPLE = MatMulConfig(*(TensorInfo(shape, "float32") for shape in ((4, 6), (6, 5), (5,))))
CASES = Cases(
    example=_EXAMPLE, build=_build, keeps_nan_bits=lambda config: True, zero_terms=_zero_terms
)
QUANTIZED_CASES = Cases(
    example=QuantizedMatMulConfig(
        TensorInfo((4, 6), "uint8"), TensorInfo((6, 5), "int8"), lhs_zero=TensorInfo((), "uint8")
    ),
    build=_build_quantized,
    data=moderate_data,
)
