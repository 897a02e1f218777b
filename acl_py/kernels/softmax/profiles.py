"""What Arm Compute Library needs of a softmax: after ACL 52.3's ClSoftmaxKernel."""

from acl_py.kernels.common import acl
from acl_py.validate import Operand, Rule, length

src = Operand("src")


def acl_rules(has_axis: Rule) -> tuple[Rule, ...]:
    return (
        acl.float_rule("softmax", src),
        acl.rank_rule("softmax", acl.core(src)),
        acl.kept_rule("softmax", acl.innermost_first(src, has_axis) < length(acl.core(src))),
        acl.ROW_MAJOR,
    )
