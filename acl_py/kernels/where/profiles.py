"""What Arm Compute Library needs of a selection: after ACL 52.3's CLSelectKernel."""

from acl_py.kernels.common import acl
from acl_py.validate import Operand

condition, x, y, dst = (acl.core(Operand(name)) for name in ("condition", "x", "y", "dst"))

_values_fit = acl.observed(
    "acl.where.broadcast",
    (x == dst) & (y == dst),
    why="ACL does not broadcast the values; expand them to the result's shape first",
)
_condition_fits = acl.observed(
    "acl.where.condition",
    (condition == dst) | (condition == dst[:1]),
    why="ACL does not broadcast the condition; expand it to the result's shape first",
)

ACL_RULES = (
    _values_fit,
    _condition_fits,
    acl.hazard(
        "acl.where.first-axis",
        condition.named("acl_condition", given=(_values_fit, _condition_fits)) == dst,
        why="ACL applies a vector of conditions along the first axis, not the last; "
        "expand it to the result's shape first",
    ),
    acl.ROW_MAJOR,
)
