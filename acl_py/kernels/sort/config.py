"""Sort's operands, attributes and rules."""

from types import MappingProxyType

import attrs

from acl_py.kernels.common.axes import along
from acl_py.kernels.common.ranking.rules import position_rules
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, Operand, Output, Rule, inferred

src, values, positions = map(Operand, ("src", "values", "positions"))


@attrs.frozen
class SortConfig(Config):
    """One call of `SortKernel`."""

    op = "sort"
    rules = (
        along(op, src).exists,
        Rule("sort.values-shape", values.shape == src.shape, why="values needs src's shape"),
        Rule("sort.values-dtype", values.dtype == src.dtype, why="values needs src's dtype"),
        *position_rules(op, positions, src.shape, "positions needs src's shape"),
    )
    inferred_outputs = MappingProxyType(
        {"values": inferred(src.shape, src.dtype), "positions": inferred(src.shape, "int64")}
    )

    src: TensorInfo
    values: Output = None
    positions: Output = None
    axis: int = attrs.field(default=-1, kw_only=True)
    descending: bool = attrs.field(default=False, kw_only=True)
