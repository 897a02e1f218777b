"""Copy's operands and rules."""

from types import MappingProxyType

import attrs

from acl_py.dtypes import DType
from acl_py.kernels.copy.profiles import ACL_RULES
from acl_py.tensor_info import TensorInfo
from acl_py.validate import (
    Config,
    Operand,
    Rule,
    arithmetic_rules,
    function,
)
from acl_py.validate.shapes import stretches_to

src, dst = map(Operand, ("src", "dst"))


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
_other = _narrower(src.dtype, dst.dtype)
_, _NEEDS_SUBNORMALS = arithmetic_rules((_through == "float64") & (_other == "float32"), _other)


@attrs.frozen
class CopyConfig(Config):
    """One call of `CopyKernel`."""

    op = "copy"
    rules = (
        Rule(
            "copy.broadcast",
            stretches_to(src.shape, dst.shape),
            why="counted from the last axis, each size of src must be dst's or 1",
        ),
    )
    profiles = MappingProxyType({"acl": ACL_RULES})
    device_rules = (_NEEDS_FLOAT64, _NEEDS_SUBNORMALS)

    src: TensorInfo
    dst: TensorInfo
