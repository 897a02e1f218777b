"""What Arm Compute Library needs of a function of one tensor.

After ACL 52.3's ClElementWiseUnaryKernel, CLFloor, CLActivationLayer and CLBitwiseNot.
"""

from acl_py.kernels.common import acl
from acl_py.validate import Attribute, Operand

src, operation = Operand("src"), Attribute("operation")
_OPERATIONS = ("abs", "negative", "invert", "floor", "rint", "sqrt", "rsqrt", "exp", "log", "sin")

ACL_RULES = (
    acl.read(
        "acl.unary.operation",
        operation.isin((*_OPERATIONS, "tanh")),
        why="ACL has no function for this operation; compose it of those that it has",
    ),
    acl.dtype_rule(
        "unary",
        src.dtype.isin(acl.FLOATS)
        | ((operation == "negative") & (src.dtype == "int32"))
        | ((operation == "invert") & src.dtype.isin(("bool", "uint8"))),
        "float16 and float32, int32 to negate, and bool and uint8 to invert",
    ),
    acl.ROW_MAJOR,
)
