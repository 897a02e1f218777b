"""Copy's operands and rules."""

import attrs

from acl_py.dtypes import DType
from acl_py.tensor_info import Shape, TensorInfo
from acl_py.validate import (
    UNKNOWN,
    Config,
    Operand,
    Rule,
    arithmetic_rules,
    dynamic_function,
    function,
)

src, dst = map(Operand, ("src", "dst"))


@dynamic_function
def _stretches_to(shape: Shape, target: Shape) -> object:
    pairs = [pair for pair in zip(shape[::-1], target[::-1], strict=False) if pair[0] != 1]
    if len(shape) > len(target) or any(None not in pair and pair[0] != pair[1] for pair in pairs):
        return False
    return UNKNOWN if any(None in pair for pair in pairs) else True


@function
def _wider_float(first: DType, second: DType) -> DType:
    return max(first, second, key=lambda dtype: (dtype.kind == "f", dtype.itemsize))


@function
def _narrower(first: DType, second: DType) -> DType:
    return min(first, second, key=lambda dtype: dtype.itemsize)


# A cast to bool looks only at bits, and only one to or from float64 meets a float32 subnormal.
_converts, _through = (
    (src.dtype != dst.dtype) & (dst.dtype != "bool"),
    _wider_float(src.dtype, dst.dtype),
)
_NEEDS_FLOAT64, _ = arithmetic_rules(_converts, _through)
_, _NEEDS_SUBNORMALS = arithmetic_rules(_through == "float64", _narrower(src.dtype, dst.dtype))


@attrs.frozen
class CopyConfig(Config):
    """One call of `CopyKernel`."""

    op = "copy"
    rules = (
        Rule(
            "copy.broadcast",
            _stretches_to(src.shape, dst.shape),
            why="counted from the last axis, each size of src must be dst's or 1",
        ),
    )
    device_rules = (_NEEDS_FLOAT64, _NEEDS_SUBNORMALS)

    src: TensorInfo
    dst: TensorInfo
