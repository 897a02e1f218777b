"""What Arm Compute Library needs of a local response norm.

After ACL 52.3's CLNormalizationLayer.
"""

from acl_py.kernels.common import acl
from acl_py.kernels.common.acl_layouts import layout_rules
from acl_py.validate import Attribute, Operand

src = Operand("src")

ACL_RULES = (
    acl.float_rule("local_response_norm", src),
    acl.image_rule("local_response_norm", src.rank == 4),
    acl.observed(
        "acl.local_response_norm.size",
        Attribute("size") % 2 == 1,
        why="ACL centres the window on its channel; use an odd size",
    ),
    *layout_rules("local_response_norm"),
)
