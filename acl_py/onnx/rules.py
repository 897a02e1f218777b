"""What ONNX's operators need, beyond the rules of the kernels that they become."""

import math

from acl_py.dtypes import ALL
from acl_py.tensor_info import MAX_RANK, Shape
from acl_py.validate import (
    UNKNOWN,
    Attribute,
    Rule,
    broadcastable,
    dynamic_function,
    function,
    length,
)
from acl_py.validate.shapes import stretches_to

dtype, itemsize, rank, shape, shapes = map(
    Attribute, ("dtype", "itemsize", "rank", "shape", "shapes")
)
axis, axes, target, count, allowed = map(Attribute, ("axis", "axes", "target", "count", "allowed"))
delta = Attribute("delta")


@dynamic_function
def _among(value: object, options: tuple[object, ...]) -> bool:
    return value in options


@dynamic_function
def _bytes(shape: Shape, itemsize: int) -> int:
    return itemsize * math.prod(size or 1 for size in shape)  # the strides must fit too


@dynamic_function
def _at_least(numbers: Shape, least: int) -> object:
    if any(number is not None and number < least for number in numbers):
        return False
    return UNKNOWN if None in numbers else True


@dynamic_function
def _all_equal(items: tuple[object, ...]) -> bool:
    return len(set(items)) <= 1


@function
def _distinct_axes(axes: tuple[int, ...], rank: int) -> bool:
    return len({axis % rank for axis in axes if -rank <= axis < rank}) == len(axes)


@function
def _lacks(numbers: tuple[float, ...], number: int) -> bool:
    return number not in numbers


@dynamic_function
def _can_be_read(target: Shape, rank: int, allowzero: int) -> bool:
    known = [size for size in target if size is not None]
    misplaced_zero = 0 in known and -1 in known if allowzero else 0 in target[rank:]
    return min(known, default=0) >= -1 and known.count(-1) <= 1 and not misplaced_zero


@dynamic_function
def _holds_as_many(shape: Shape, target: Shape) -> object:
    have, want = (
        math.prod(n for n in each if n is not None and n >= 0) for each in (shape, target)
    )
    if None in target:
        return UNKNOWN
    if -1 in target and (want == 0 or have % want == 0):
        return want > 0
    return UNKNOWN if None in shape else -1 not in target and have == want


@dynamic_function
def _agree_off_axis(shapes: tuple[Shape, ...], axis: int) -> object:
    if len(set(map(len, shapes))) > 1:
        return False
    columns = list(zip(*shapes, strict=True))
    del columns[axis]
    if any(len(set(column) - {None}) > 1 for column in columns):
        return False
    return UNKNOWN if len(shapes) > 1 and any(None in column for column in columns) else True


@dynamic_function
def _within_off_axis(inner: Shape, outer: Shape, axis: int) -> object:
    if len(inner) != len(outer):
        return False
    pairs = list(zip(inner, outer, strict=True))
    del pairs[axis]
    if any(size is not None and limit is not None and size > limit for size, limit in pairs):
        return False
    return UNKNOWN if any(None in pair for pair in pairs) else True


@dynamic_function
def _divides(parts: int, sizes: Shape) -> object:
    if parts < 1 or any(size and size % parts for size in sizes):
        return False
    return UNKNOWN if None in sizes else True


@function
def _add_up(parts: tuple[int, ...], whole: tuple[int]) -> bool:
    return min(parts, default=0) >= 0 and sum(parts) == whole[0]


@function
def _finite(number: float) -> bool:
    return math.isfinite(number)


@function
def _is_nan(number: float) -> bool:
    return math.isnan(number)


# Of any node.
INPUT_COUNT = Rule(
    "onnx.input-count",
    (count >= Attribute("fewest")) & (count <= Attribute("most")) & (Attribute("left_out") == ()),
    why="the node has too few or too many inputs for its operator",
)
OUTPUT_COUNT = Rule(
    "onnx.output-count",
    count == Attribute("expected"),
    why="the node has too few or too many outputs for its operator",
)
ATTRIBUTES = Rule(
    "onnx.attributes",
    (Attribute("missing") == ()) & (Attribute("unknown") == ()) & (Attribute("mistyped") == ()),
    why="the attributes must be those that this version of the operator defines",
)
ATTRIBUTE_VALUE = Rule(
    "onnx.attribute-value",
    _among(Attribute("value"), allowed),
    why="this version of the operator does not give the attribute that value",
)
DTYPE = Rule(
    "onnx.dtype",
    dtype.isin(each.name for each in ALL),
    why="acl_py has tensors of twelve dtypes, and no sequences, maps or optional values",
    basis="limit",
)
INPUT_DTYPE = Rule(
    "onnx.input-dtype",
    _among(dtype, allowed),
    why="this version of the operator does not take that dtype there; Cast the input first",
)
SAME_DTYPE = Rule(
    "onnx.same-dtype",
    _all_equal(Attribute("dtypes")),
    why="these inputs need one dtype; Cast them first",
)
DECLARED_DTYPE = Rule(
    "onnx.declared-dtype",
    dtype == Attribute("declared"),
    why="the model declares another dtype for this output; mend the declaration, or add a Cast",
)
HAS_BODY = Rule(
    "onnx.function",
    Attribute("defined"),
    why="ONNX defines no function body for this operator with these inputs and attributes",
    basis="limit",
)
RANK = Rule(
    "onnx.rank", rank <= MAX_RANK, why=f"a tensor has at most {MAX_RANK} axes", basis="limit"
)
SIZE = Rule(
    "onnx.size",
    _bytes(shape, itemsize) < 2**63,
    why="the tensor is too large to address with 64 bits",
    basis="limit",
)
KNOWN_RANK = Rule(
    "onnx.known-rank",
    rank >= 0,
    why="the number of axes is known only at run time, so the node's other rules wait for it",
)

# Of the inputs and attributes that give axes and sizes.
LIST = Rule(
    "onnx.list",
    (length(shape) == 1) & (shape[0] <= MAX_RANK),
    why=f"a list of sizes or axes is a 1-D tensor of at most {MAX_RANK} elements",
)
VECTOR = Rule(
    "onnx.vector",
    (length(shape) == 1) & (shape[0] <= Attribute("most")),
    why="the input must be a 1-D tensor, no longer than the operator has a use for",
)
SCALAR = Rule(
    "onnx.scalar", (shape == ()) | (shape == (1,)), why="the input must be a single number"
)
SIZES = Rule("onnx.sizes", _at_least(target, 0), why="a size or a count cannot be negative")
AXIS = Rule(
    "onnx.axis",
    (axis >= -rank) & (axis < rank),
    why="axis must be one of the tensor's axes, counted from the end if it is negative",
)
AXES = Rule("onnx.axes", _distinct_axes(axes, rank), why="axes must be distinct axes of the tensor")
LENGTHS = Rule(
    "onnx.lengths",
    _all_equal(Attribute("lengths")),
    why="each list needs one entry for each axis that the operator works on",
)

RANK_RANGE = Rule(
    "onnx.rank-range",
    (rank >= Attribute("fewest")) & (rank <= Attribute("most")),
    why="the input has too few or too many axes for this operator",
)
STRETCHES = Rule(
    "onnx.broadcast",
    stretches_to(shape, target),
    why="counted from the last axis, each of the input's sizes must be the result's or 1",
)
DIVIDES = Rule(
    "onnx.divides",
    _divides(Attribute("parts"), shape),
    why="each of these sizes must be a multiple of the number of parts, which is at least 1",
)

# Of indices.
INDEX_RANGE = Rule(
    "onnx.index-range",
    (Attribute("lowest") >= -Attribute("size")) & (Attribute("highest") < Attribute("size")),
    why="a constant index lies outside its axis",
)
NEGATIVE_INDICES = Rule(
    "onnx.negative-indices",
    Attribute("indices_are_constant"),
    why="ONNX counts a negative index from the end and the library does not: see that none is",
    severity="warning",
    basis="read",
)

# Of one operator.
CONCAT_SHAPES = Rule(
    "onnx.concat.shapes",
    _agree_off_axis(shapes, axis),
    why="the inputs' shapes may differ only along the axis",
)
BRANCH_DTYPES = Rule(
    "onnx.if.dtypes", _all_equal(Attribute("dtypes")), why="both branches must give one dtype"
)
CONSTANT_VALUE = Rule(
    "onnx.constant.value", count == 1, why="a Constant has exactly one attribute, its value"
)
EINSUM_EQUATION = Rule(
    "onnx.einsum.equation",
    Attribute("fault") == None,  # noqa: E711 - this builds a term
    why="the equation must name each axis of each input, and those of the result once",
)
EINSUM_SIZES = Rule(
    "onnx.einsum.sizes",
    _all_equal(Attribute("sizes")),
    why="axes with one letter need one size, or 1 if they are of different inputs",
)
EXPAND_SHAPE = Rule(
    "onnx.expand.shape",
    broadcastable(shape, target),
    why="counted from the last axis, the input's sizes and the target's must be equal or 1",
)
FLATTEN_AXIS = Rule(
    "onnx.flatten.axis",
    (axis >= -rank) & (axis <= rank),
    why="axis must be from -rank to rank",
)
GATHER_ELEMENTS_SHAPE = Rule(
    "onnx.gather_elements.indices-shape",
    _within_off_axis(Attribute("indices_shape"), shape, axis),
    why="indices needs data's rank, and can be longer than data only along the axis",
)
INFERENCE = Rule(
    "onnx.inference",
    ~Attribute("training"),
    why="acl_py does not train: export the model in its evaluation mode",
    basis="limit",
)
KERNEL_SHAPE = Rule(
    "onnx.conv.kernel-shape",
    Attribute("kernel_shape") == shape,
    why="kernel_shape must be the last sizes of W",
)
ONE_HOT_VALUES = Rule("onnx.one_hot.values", shape == (2,), why="values is [off_value, on_value]")
RANGE_BOUNDS = Rule(
    "onnx.range.bounds",
    _finite(Attribute("start")) & _finite(Attribute("limit")) & (delta != 0) & ~_is_nan(delta),
    why="start and limit must be finite, and delta can be neither 0 nor NaN",
)
RESHAPE_TARGET = Rule(
    "onnx.reshape.target",
    _can_be_read(target, rank, Attribute("allowzero")),
    why="the target holds sizes, at most one -1, and 0 for a size of the input unless allowzero",
)
RESHAPE_SIZE = Rule(
    "onnx.reshape.size",
    _holds_as_many(shape, target),
    why="the target must hold as many elements as the input (a dynamic size in both counts as 1)",
)
RESIZE_TARGET = Rule(
    "onnx.resize.target", length(Attribute("given")) == 1, why="give either scales or sizes"
)
SLICE_STEPS = Rule("onnx.slice.steps", _lacks(Attribute("steps"), 0), why="a step cannot be 0")
SPLIT_SIZES = Rule(
    "onnx.split.sizes",
    _add_up(target, shape) & (length(target) == count),
    why="there must be a size for each output, and together they must be the axis",
)
SQUEEZE_SIZES = Rule(
    "onnx.squeeze.sizes",
    Attribute("squeezed") == Attribute("ones"),
    why="only an axis of size 1 can be removed",
)
TOP_K_COUNT = Rule(
    "onnx.top_k.k", _at_least(Attribute("k"), 0), why="k must be from 0 to the length of the axis"
)

RULES = tuple(rule for rule in [*globals().values()] if isinstance(rule, Rule))
