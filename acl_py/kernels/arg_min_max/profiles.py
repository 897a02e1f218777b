"""What Arm Compute Library needs of an arg-min or arg-max: after ACL 52.3's CLArgMinMaxLayer."""

from acl_py.kernels.common import acl
from acl_py.kernels.common.axes import Along
from acl_py.validate import Attribute, Operand, Rule, length, product

src = Operand("src")


def acl_rules(reduced: Along) -> tuple[Rule, ...]:
    axis = acl.innermost_first(src, reduced.exists)
    return (
        acl.float_rule("arg_min_max", src, ["int32"]),
        acl.near_rule("arg_min_max", axis),
        acl.kept_rule("arg_min_max", (axis < length(acl.core(src))) | (src.size == 1)),
        acl.observed(
            "acl.arg_min_max.keepdims",
            Attribute("keepdims").implies(product(reduced.before) == 1),
            why="ACL leaves the axis out of the result; turn keepdims off, and reshape afterwards",
        ),
        acl.read(
            "acl.arg_min_max.last-index",
            ~Attribute("select_last_index"),
            why="ACL cannot be asked for the last of equal elements; reverse the axis first",
        ),
        acl.ROW_MAJOR,
    )
