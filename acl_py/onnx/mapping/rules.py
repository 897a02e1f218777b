"""What ACL 52.3 needs of a node, beyond the rules of the kernel that its function is like."""

from acl_py.kernels.common import acl
from acl_py.validate import Attribute, Rule, function, length
from acl_py.validate.profiles import strip

count, dtype, shape = map(Attribute, ("count", "dtype", "shape"))
axis = Attribute("acl_axis")  # counted from 0 for the last
_core = strip(shape).named("acl_shape")


@function
def _all_equal(items: tuple[object, ...]) -> bool:
    return len(set(items)) <= 1


@function
def _is_among(item: object, items: tuple[object, ...]) -> bool:
    return item in items


# Of any node.
HAS_FUNCTION = acl.read(
    "acl.no-function",
    Attribute("function") != None,  # noqa: E711 - this builds a term
    why="ACL has no OpenCL function for this operator; run it on the CPU",
)
KNOWN_RANK = acl.read(
    "acl.known-rank",
    Attribute("rank") != None,  # noqa: E711 - this builds a term
    why="ACL needs the number of axes in advance; fix the sizes and axes that decide it",
)
CONSTANT = acl.observed(
    "acl.constant",
    Attribute("is_constant"),
    why="ACL needs this input's values when the function is configured; make it an initializer",
)
SAME_DTYPE = acl.observed(
    "acl.same-dtype",
    _all_equal(Attribute("dtypes")),
    why="ACL needs one dtype for these inputs; cast them to the first one's",
)
TWO_INPUTS = acl.read(
    "acl.two-inputs",
    count == 2,
    why="ACL's function takes two inputs; use a chain of nodes, or none for a single input",
)
ONE_OUTPUT = acl.read(
    "acl.one-output",
    count == 1,
    why="ACL's function gives only the first output; compute the others in nodes of their own",
)

# Of one operator.
CAST_CHANGES = acl.observed(
    "acl.cast.same-dtype",
    Attribute("source") != Attribute("target"),
    why="ACL refuses a cast that changes nothing, and bool is U8 to it; remove the node",
)
CONCAT = (
    acl.observed("acl.concat.inputs", count >= 2, why="ACL joins two or more; remove the node"),
    acl.near_rule("concat", axis),
    acl.observed(
        "acl.concat.rank",
        (axis <= 1).implies(length(_core) <= acl.AXES),
        why="along the last two axes, ACL joins tensors of at most 4; merge the first axes",
    ),
    acl.observed(
        "acl.concat.dtype",
        (axis == 2).implies(dtype.isin(acl.FLOATS)),
        why="along the third axis from the last, ACL joins only float16 and float32; "
        "merge the last two axes first",
    ),
)
BLOCK_ORDER = acl.read(
    "acl.blocks.mode",
    Attribute("mode") == "DCR",
    why="ACL orders the channels as DCR does; permute them, or the weights that make them",
)
BLOCK_SIZE = acl.read(
    "acl.blocks.size", Attribute("blocksize") >= 2, why="ACL refuses blocks of 1; remove the node"
)
GEMM_TRANSPOSES = acl.read(
    "acl.gemm.trans-a", Attribute("transA") == 0, why="ACL cannot transpose A; add a Transpose"
)
NO_FACTORS = acl.read(
    "acl.fully_connected.factors",
    (Attribute("alpha") == 1) & (Attribute("beta") == 1),
    why="ACL's fully connected layer has no alpha or beta; multiply them into B and C",
)
ONE_ROW = acl.observed(
    "acl.fully_connected.bias",
    length(_core) == 1,
    why="ACL's fully connected layer takes one row of biases; add C in a node of its own",
)
SLICE = (
    acl.rank_rule("slice", _core),
    acl.kept_rule("slice", axis < length(_core)),
)
SPLIT = (
    acl.read("acl.split.outputs", count >= 2, why="ACL splits in two or more; remove the node"),
    acl.read("acl.split.rank", SLICE[0].condition, why=SLICE[0].why),
)
SYMMETRIC = acl.read(
    "acl.dequantize.zero-point",
    Attribute("zero_points") == (0,),
    why="ACL has no zero point for int16, or with a scale for each channel; quantise symmetrically",
)
TILE = (acl.near_rule("tile", axis),)
TRANSPOSE = (acl.rank_rule("transpose", _core), acl.near_rule("transpose", axis))

# Of quantised operators. A quantisation is a scale and a zero point.
_source, _target = Attribute("input_quantization"), Attribute("output_quantization")
QUANTIZED_DTYPE = acl.observed(
    "acl.quantized.dtype",
    _is_among(dtype, Attribute("allowed")),
    why="ACL has no form of this function for these integers; quantise to int8 or uint8",
)
QUANTIZED_ALIKE = acl.observed(
    "acl.quantized.same-dtype",
    SAME_DTYPE.condition,
    why="ACL needs one dtype for a quantised function's inputs and output; quantise them alike",
)
REDUCED_ALIKE = acl.hazard(
    "acl.quantized.reduced-dtype",
    SAME_DTYPE.condition,
    why="without keepdims ACL accepts another dtype for the output, and writes the input's; "
    "quantise them alike",
)
QUANTIZED_WEIGHTS = acl.weights_rule(
    "quantized", dtype, Attribute("weight_dtype"), Attribute("per_channel")
)
PER_CHANNEL = acl.read(
    "acl.quantized.channels",
    (Attribute("axis") == Attribute("output_axis")) & SYMMETRIC.condition,
    why="ACL's weights have a scale for each output channel only if their zero points are 0; "
    "quantise them symmetrically, along that axis",
)
FIXED_RANGE = acl.observed(
    "acl.quantized.output-range",
    _target == Attribute("fixed"),
    why="ACL fixes the scale and zero point of this function's output; quantise it with those",
)
SAME_RANGE = acl.observed(
    "acl.quantized.same-range",
    _target == _source,
    why="ACL's function cannot requantise; give the output the input's scale and zero point",
)
COPIED_RANGE = acl.hazard(
    "acl.quantized.copied-range",
    _target == _source,
    why="ACL accepts another scale or zero point, and copies the integers as they are; "
    "give the output the input's",
)

RULES = tuple(
    rule
    for value in [*globals().values()]
    for rule in (value if isinstance(value, tuple) else (value,))
    if isinstance(rule, Rule)
)
