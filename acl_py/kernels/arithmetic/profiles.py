"""What Arm Compute Library needs of arithmetic.

After ACL 52.3's ClElementwiseKernel.cpp, ClMulKernel and CLBitwiseKernel.
"""

from acl_py.kernels.common import acl
from acl_py.validate import Attribute, Operand

lhs, rhs, operation = Operand("lhs"), Operand("rhs"), Attribute("operation")
_ON_INTEGERS = ("add", "subtract", "multiply", "minimum", "maximum", "prelu")
_LOGICAL, _BITWISE = ("and", "or"), ("bitwise_and", "bitwise_or", "bitwise_xor")

_has_function = acl.read(
    "acl.arithmetic.operation",
    operation.isin((*_ON_INTEGERS, "divide", "power", *_LOGICAL, *_BITWISE)),
    why="ACL has no function for this operation; compose it of those that it has",
)
_operation = operation.named("operation", given=_has_function)

ACL_RULES = (
    _has_function,
    acl.dtype_rule(
        "arithmetic",
        _operation.isin(_ON_INTEGERS).implies(
            lhs.dtype.isin((*acl.FLOATS, "uint8", "int16", "int32"))
        )
        & (operation == "divide").implies(lhs.dtype.isin((*acl.FLOATS, "int32")))
        & (operation == "power").implies(lhs.dtype.isin(acl.FLOATS)),
        "float16 and float32, int32 except in a power, and uint8 and int16 except in a power or "
        "a division",
    ),
    acl.read(
        "acl.arithmetic.bitwise",
        operation.isin(_BITWISE).implies((lhs.dtype == "uint8") & (acl.core(lhs) == acl.core(rhs))),
        why="ACL's bitwise functions take uint8 of one shape; cast and tile the operands first",
    ),
    acl.ROW_MAJOR,
)
