"""LookupTable's operands, attributes and rules."""

import math
from typing import Literal, TypeAlias

import attrs

from acl_py.kernels.common.indices import Bounds
from acl_py.kernels.lookup_table.profiles import cldnn_rules
from acl_py.tensor_info import Shape, TensorInfo
from acl_py.validate import (
    Attribute,
    Config,
    Operand,
    OptionalInfo,
    Rule,
    broadcastable,
    dynamic_function,
    inferred,
)

AxisName: TypeAlias = Literal["xyf", "batch", "feature", "y", "x"]

_NAMED_AXES = {"xyf": (1, 2, 3), "batch": (0,), "feature": (1,), "y": (2,), "x": (3,)}


def axes_named(axis: int | str, rank: int) -> tuple[int, ...]:
    """The axes of src that a valid `axis` stands for."""
    return _NAMED_AXES[axis] if isinstance(axis, str) else (axis % rank,)


@dynamic_function
def _broadcast_except(src: Shape, indices: Shape, axis: int | str) -> Shape:
    """The two broadcast together, but with the sizes of indices along the axis."""
    picked, sizes = axes_named(axis, len(src)), list(indices)
    for at, size in enumerate(src):
        if at not in picked and size != 1 and sizes[at] in (1, None):
            sizes[at] = size
    return tuple(sizes)


@dynamic_function
def _other_axes(shape: Shape, axis: int | str) -> Shape:
    picked = axes_named(axis, len(shape))
    return shape[: picked[0]] + shape[picked[-1] + 1 :]


@dynamic_function
def _axis_number(axis: int | str, rank: int) -> int:
    return axes_named(axis, rank)[-1]


src, indices, dst = map(Operand, ("src", "indices", "dst"))
axis = Attribute("axis")
_named, _flat = axis.isin(_NAMED_AXES), axis == "xyf"

has_axis = Rule(
    "lookup_table.axis-range",
    _named | ((axis >= -src.rank) & (axis < src.rank)),
    why="axis must be one of src's axes; a negative one counts from the last",
)
has_name = Rule(
    "lookup_table.axis-name",
    _named.implies(src.rank == 4),
    why="the axes have names only at rank 4: give axis as an integer",
)
same_rank = Rule(
    "lookup_table.indices-rank",
    indices.rank == src.rank,
    why="indices needs as many axes as src; give it axes of size 1 to broadcast",
)
_axis = axis.named("axis", given=(has_axis, has_name, same_rank))
src_others = _other_axes(src.shape, _axis).named("src_other_axes")
index_others = _other_axes(indices.shape, _axis).named("indices_other_axes")
matches = Rule(
    "lookup_table.indices-shape",
    _flat | broadcastable(src_others, index_others),
    why="along every axis but the one looked up, src and indices need equal sizes, or a size of 1",
)
matches_flat = Rule(
    "lookup_table.xyf-shape",
    (_axis == "xyf").implies(indices.shape[:3] == (src.shape[0], 1, 1)),
    why="with axis='xyf', indices is (B, 1, 1, K) for a src of (B, F, Y, X)",
)
result = _broadcast_except(src.shape, indices.shape, _axis).named(
    "result_shape", given=(matches, matches_flat)
)
_no_broadcast = index_others.named("indices_other_axes", given=matches) == src_others
_number = _axis_number(_axis, src.rank).named("axis_number")

_PROFILES = {"cldnn": cldnn_rules(_number, _no_broadcast)}


@attrs.frozen
class LookupTableConfig(Config):
    """One call of `LookupTableKernel`."""

    op = "lookup_table"
    rules = (
        has_axis,
        has_name,
        same_rank,
        matches,
        matches_flat,
        Rule(
            "lookup_table.dst-shape",
            dst.shape == result,
            why="dst needs the shape of indices, broadcast against src's other axes",
        ),
        Rule("lookup_table.dst-dtype", dst.dtype == src.dtype, why="dst needs src's dtype"),
        Rule(
            "lookup_table.index-dtype",
            indices.dtype != "bool",
            why="indices must be integers or floats",
        ),
    )
    profiles = _PROFILES
    inferred_dst = inferred(result, src.dtype)

    src: TensorInfo
    indices: TensorInfo
    dst: OptionalInfo = None
    axis: int | AxisName = attrs.field(default="xyf", kw_only=True)
    bounds: Bounds = attrs.field(default="skip", kw_only=True)
    wrap_negative: bool = attrs.field(default=False, kw_only=True)


def table_axes(config: LookupTableConfig) -> tuple[int, ...]:
    """The axes of src that an index counts through, outermost first."""
    return axes_named(config.axis, config.src.rank)


def table_length(config: LookupTableConfig) -> int:
    """How many values an index chooses among."""
    return math.prod(config.src.sizes[axis] for axis in table_axes(config))
