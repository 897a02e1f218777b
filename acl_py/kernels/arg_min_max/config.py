"""ArgMinMax's operands, attributes and rules."""

from types import MappingProxyType
from typing import Literal

import attrs

from acl_py.kernels.arg_min_max.profiles import acl_rules
from acl_py.kernels.common.axes import along
from acl_py.kernels.common.ranking.rules import position_rules
from acl_py.tensor_info import Shape, TensorInfo
from acl_py.validate import (
    Attribute,
    Config,
    Operand,
    OptionalInfo,
    Rule,
    dynamic_function,
    inferred,
)

src, dst, keepdims = Operand("src"), Operand("dst"), Attribute("keepdims")


@dynamic_function
def _kept_axis(keepdims: bool) -> Shape:
    return (1,) * keepdims


_reduced = along("arg_min_max", src)
_one_each = _reduced.before + _kept_axis(keepdims) + _reduced.after


@attrs.frozen
class ArgMinMaxConfig(Config):
    """One call of `ArgMinMaxKernel`."""

    op = "arg_min_max"
    rules = (
        _reduced.exists,
        Rule(f"{op}.empty-axis", _reduced.length >= 1, why="an empty axis has no extreme"),
        *position_rules(
            op, dst, _one_each, "dst needs src's shape, with the axis left out or kept as 1"
        ),
    )
    profiles = MappingProxyType({"acl": acl_rules(_reduced)})
    inferred_dst = inferred(_one_each, "int64")

    src: TensorInfo
    dst: OptionalInfo = None
    operation: Literal["max", "min"] = attrs.field(default="max", kw_only=True)
    axis: int = attrs.field(default=0, kw_only=True)
    keepdims: bool = attrs.field(default=False, kw_only=True)
    select_last_index: bool = attrs.field(default=False, kw_only=True)
