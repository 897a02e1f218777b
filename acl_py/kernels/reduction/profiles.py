"""What Arm Compute Library needs of a reduction.

After ACL 52.3's CLReduceMean and CLReductionOperation.
"""

from acl_py.kernels.common import acl
from acl_py.validate import Attribute, Operand, Rule, function, length

src, dst = Operand("src"), Operand("dst")
operation, axes, keepdims = map(Attribute, ("operation", "axes", "keepdims"))


@function
def _count(axes: tuple[int, ...] | None, rank: int) -> int:
    return max(rank, 1) if axes is None else len(axes)


def acl_rules(has_axes: tuple[Rule, ...]) -> tuple[Rule, ...]:
    axis = acl.outermost(axes, src.rank).named("acl_axis", given=has_axes)
    count, is_mean = _count(axes, src.rank).named("axis_count"), operation == "mean"
    return (
        acl.read(
            "acl.reduction.operation",
            ~operation.isin(("any", "all")),
            why="ACL has no any or all; cast to int32, and take the maximum or the minimum",
        ),
        acl.dtype_rule(
            "reduction",
            src.dtype.isin(acl.FLOATS)
            | (~is_mean & (src.dtype == "int32") & (dst.dtype != "int64")),
            "float16 and float32, and int32 except in a mean or with promote",
        ),
        acl.read(
            "acl.reduction.axis-count",
            (count == 1) | (is_mean & (count > 1)),
            why="ACL reduces one axis, or several in a mean; reduce each in a call of its own",
        ),
        acl.near_rule("reduction", axis),
        acl.kept_rule(
            "reduction", (axis < length(acl.core(src))) | (~is_mean & (keepdims | (src.size == 1)))
        ),
        acl.ROW_MAJOR,
    )
