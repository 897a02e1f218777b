"""What Arm Compute Library needs of an activation: after ACL 52.3's CLActivationLayer."""

from acl_py.kernels.common import acl
from acl_py.validate import Attribute, Operand

ACL_RULES = (
    acl.float_rule("activation", Operand("src")),
    *acl.activation_rules("activation", Attribute("activation")),
    acl.ROW_MAJOR,
)
