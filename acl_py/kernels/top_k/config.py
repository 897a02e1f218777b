"""The operands, attributes and rules of TopK's two forms."""

from types import MappingProxyType

import attrs

from acl_py.kernels.common.axes import along
from acl_py.kernels.common.ranking.rules import position_rules
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Attribute, Config, Operand, OptionalInfo, Output, Rule, inferred

src, dst, values, positions = map(Operand, ("src", "dst", "values", "positions"))
k = Attribute("k")

_ranked = along("top_k", src)
_has_k = Rule(
    "top_k.k-range",
    (k >= 0) & (k <= _ranked.length),
    why="k must be from 0 to the length of the axis",
)
_k_each = _ranked.before + (k.named("k", given=_has_k),) + _ranked.after  # noqa: RUF005 - terms


@attrs.frozen
class TopKConfig(Config):
    """One call of `TopKKernel`."""

    op = "top_k"
    rules = (
        _ranked.exists,
        _has_k,
        *position_rules(op, dst, _k_each, "dst needs src's shape, with k along the axis"),
    )
    inferred_dst = inferred(_k_each, "int64")

    src: TensorInfo
    dst: OptionalInfo = None
    k: int = attrs.field(kw_only=True)
    axis: int = attrs.field(default=-1, kw_only=True)
    largest: bool = attrs.field(default=True, kw_only=True)


@attrs.frozen
class TopKValuesConfig(Config):
    """One call of `TopKValuesKernel`."""

    op = "top_k_values"
    rules = (
        _ranked.exists,
        _has_k,
        Rule(
            f"{op}.values-shape",
            values.shape == _k_each,
            why="values needs src's shape, with k along the axis",
        ),
        Rule(f"{op}.values-dtype", values.dtype == src.dtype, why="values needs src's dtype"),
        *position_rules(
            op, positions, _k_each, "positions needs src's shape, with k along the axis"
        ),
    )
    inferred_outputs = MappingProxyType(
        {"values": inferred(_k_each, src.dtype), "positions": inferred(_k_each, "int64")}
    )

    src: TensorInfo
    values: Output = None
    positions: Output = None
    k: int = attrs.field(kw_only=True)
    axis: int = attrs.field(default=-1, kw_only=True)
    largest: bool = attrs.field(default=True, kw_only=True)
