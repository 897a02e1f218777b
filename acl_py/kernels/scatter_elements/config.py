"""ScatterElements' operands, attributes and rules."""

import attrs

from acl_py._pickles import GrowsFields
from acl_py.kernels.common.axes import along
from acl_py.kernels.common.indices import Bounds
from acl_py.kernels.scatter.config import (
    DEVICE_RULES,
    Reduction,
    dst,
    dtype_rules,
    indices,
    updates,
)
from acl_py.tensor_info import Shape, TensorInfo
from acl_py.validate import UNKNOWN, Attribute, Config, InPlace, Rule, dynamic_function


@dynamic_function
def _no_larger_off_axis(inner: Shape, outer: Shape, axis: int) -> object:
    pairs = list(zip(inner, outer, strict=True))
    del pairs[axis]
    if any(n is not None and limit is not None and n > limit for n, limit in pairs):
        return False
    return UNKNOWN if any(None in pair and pair[0] != 0 for pair in pairs) else True


_has_axis = along("scatter_elements", dst).exists
_same_rank = Rule(
    "scatter_elements.indices-rank", indices.rank == dst.rank, why="indices needs dst's rank"
)
_axis = Attribute("axis").named("axis", given=(_has_axis, _same_rank))


@attrs.frozen(getstate_setstate=False)
class ScatterElementsConfig(GrowsFields, Config):
    """One call of `ScatterElementsKernel`."""

    op = "scatter_elements"
    rules = (
        _has_axis,
        _same_rank,
        Rule(
            f"{op}.indices-shape",
            _no_larger_off_axis(indices.shape, dst.shape, _axis),
            why="on every axis but `axis` an update keeps its place, so dst must reach that far",
        ),
        Rule(
            f"{op}.updates-shape",
            updates.shape == indices.shape,
            why="updates needs one element for each index",
        ),
        *dtype_rules(op),
    )
    device_rules = DEVICE_RULES

    updates: TensorInfo
    indices: TensorInfo
    dst: InPlace
    axis: int = attrs.field(default=0, kw_only=True)
    reduction: Reduction = attrs.field(default="update", kw_only=True)
    zero_init: bool = attrs.field(default=False, kw_only=True)
    bounds: Bounds = attrs.field(default="skip", kw_only=True)
    wrap_negative: bool = attrs.field(default=False, kw_only=True)
    ordered: bool = attrs.field(default=True, kw_only=True)
    include_self: bool = attrs.field(default=True, kw_only=True)
