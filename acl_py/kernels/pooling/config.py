"""The operands, attributes and rules of pooling's two forms."""

import math
from types import MappingProxyType
from typing import Literal

import attrs

from acl_py.kernels.common.ranking.rules import position_rules
from acl_py.kernels.common.sliding import LONGEST, PerAxis, Spatial, per_axis
from acl_py.kernels.pooling.profiles import acl_positions_rules, acl_rules
from acl_py.tensor_info import TensorInfo
from acl_py.validate import (
    Attribute,
    Config,
    Operand,
    Output,
    Rule,
    arithmetic_rules,
    function,
    inferred,
)

src, dst, values, positions = map(Operand, ("src", "dst", "values", "positions"))
_averages = Attribute("mode") == "average"


@function
def _taps(kernel_size: PerAxis, rank: int) -> int:
    return math.prod(per_axis(kernel_size, rank - 2))


_spatial = Spatial("pooling", src)
_kernel_size = _spatial.attribute("kernel_size", 1)
_shape = (src.shape[:2] + _spatial.places(_kernel_size, Attribute("ceil_mode"))).named(
    "result_shape"
)
_SHAPE = "needs src's first two sizes, and then one for each place of the window"
_result = inferred(_shape, src.dtype, src.layout)


@attrs.frozen
class PoolingConfig(Config):
    """One call of `PoolingKernel`."""

    op = "pooling"
    rules = (
        Rule(
            "pooling.dtype",
            _averages.implies(src.dtype.isin(("float16", "float32", "float64"))),
            why="an average needs floats; cast src first",
        ),
        Rule(
            "pooling.window-taps",
            _averages.implies(_taps(_kernel_size, src.rank) <= LONGEST),
            why="an average's window must have fewer than 2**31 elements",
            basis="limit",
        ),
        Rule("pooling.dst-shape", dst.shape == _shape, why=f"dst {_SHAPE}"),
        Rule("pooling.dst-dtype", dst.dtype == src.dtype, why="dst needs src's dtype"),
    )
    profiles = MappingProxyType({"acl": acl_rules(_spatial, _kernel_size)})
    device_rules = arithmetic_rules(_averages, src.dtype, fma=True, divides=True)
    inferred_dst = _result

    src: TensorInfo
    dst: Output = None
    mode: Literal["max", "average"] = attrs.field(default="max", kw_only=True)
    kernel_size: PerAxis = attrs.field(kw_only=True)
    stride: PerAxis = attrs.field(default=1, kw_only=True)
    dilation: PerAxis = attrs.field(default=1, kw_only=True)
    pad_before: PerAxis = attrs.field(default=0, kw_only=True)
    pad_after: PerAxis = attrs.field(default=0, kw_only=True)
    ceil_mode: bool = attrs.field(default=False, kw_only=True)
    count_include_pad: bool = attrs.field(default=False, kw_only=True)


@attrs.frozen
class PoolingPositionsConfig(Config):
    """One call of `PoolingPositionsKernel`."""

    op = "pooling_positions"
    rules = (
        Rule(f"{op}.values-shape", values.shape == _shape, why=f"values {_SHAPE}"),
        Rule(f"{op}.values-dtype", values.dtype == src.dtype, why="values needs src's dtype"),
        *position_rules(op, positions, _shape, f"positions {_SHAPE}"),
    )
    profiles = MappingProxyType({"acl": acl_positions_rules(_spatial, _kernel_size)})
    inferred_outputs = MappingProxyType(
        {"values": _result, "positions": inferred(_shape, "int64", src.layout)}
    )

    src: TensorInfo
    values: Output = None
    positions: Output = None
    kernel_size: PerAxis = attrs.field(kw_only=True)
    stride: PerAxis = attrs.field(default=1, kw_only=True)
    dilation: PerAxis = attrs.field(default=1, kw_only=True)
    pad_before: PerAxis = attrs.field(default=0, kw_only=True)
    pad_after: PerAxis = attrs.field(default=0, kw_only=True)
    ceil_mode: bool = attrs.field(default=False, kw_only=True)
    count_from: Literal["plane", "tensor"] = attrs.field(default="plane", kw_only=True)
    column_major: bool = attrs.field(default=False, kw_only=True)
