"""What a lookup needs to mean something, and what clDNN needs besides."""

from acl_py.tensor_info import LAYOUTS, Shape
from acl_py.validate import (
    Attribute,
    Every,
    Operand,
    Rule,
    broadcastable,
    dynamic_function,
    inferred,
)
from acl_py.validate.profiles import row_major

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
axis, bounds, wrap_negative = map(Attribute, ("axis", "bounds", "wrap_negative"))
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

RULES = (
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
INFERRED_DST = inferred(result, src.dtype)

# After clDNN 2019's lookup_table.
_number = _axis_number(_axis, src.rank).named("axis_number")
_CLDNN = (
    Rule(
        "cldnn.lookup_table.dtype",
        src.dtype.isin(("float16", "float32", "int8")),
        why="clDNN looks up float16, float32 and int8",
        basis="read",
    ),
    Rule(
        "cldnn.lookup_table.index-dtype",
        indices.dtype == "float32",
        why="clDNN takes float32 indices only",
        basis="read",
    ),
    Rule(
        "cldnn.lookup_table.broadcast",
        _flat | (index_others.named("indices_other_axes", given=matches) == src_others),
        why="clDNN does not broadcast",
        basis="read",
    ),
    Rule(
        "cldnn.lookup_table.padding",
        ~src.padded & ~dst.padded,
        why="clDNN takes no padding on src or dst",
        basis="read",
    ),
    Rule(
        "cldnn.lookup_table.layout",
        Every(lambda x: row_major(x) | (_flat & (x.layout == LAYOUTS["yxfb"]))),
        why="clDNN takes the layout bfyx, and with axis='xyf' also yxfb",
        basis="read",
    ),
    Rule(
        "cldnn.lookup_table.attributes",
        (bounds == "skip") & ~wrap_negative,
        why="clDNN checks no index, so it can neither clip, raise nor wrap",
        basis="observed",
    ),
    Rule(
        "cldnn.lookup_table.value-order",
        (_number < 3).implies(indices.shape[_number] <= 1),
        why="with several values along batch, feature or y, clDNN keeps them innermost in memory",
        severity="warning",
        basis="observed",
    ),
    Rule(
        "cldnn.lookup_table.index-order",
        _flat.implies(src.layout != LAYOUTS["yxfb"]),
        why="in yxfb, clDNN counts an index through Y, X, F, where ours counts through F, Y, X",
        severity="warning",
        basis="observed",
    ),
)
PROFILES = {"cldnn": _CLDNN}
