"""What Arm Compute Library needs of a batch norm: after ACL 52.3's CLBatchNormalizationLayer."""

from acl_py.kernels.common import acl
from acl_py.kernels.common.acl_layouts import NHWC, layout_rules
from acl_py.validate import Operand, Rule
from acl_py.validate.terms import Term

src = Operand("src")


def acl_rules(channels: Term) -> tuple[Rule, ...]:
    repair = "reshape to (N, C, H, W)"
    sizes_agree = acl.observed(
        "acl.batch_norm.channels",
        ((1, 1, 1) + src.shape)[-3].named("acl_channels") == channels,  # noqa: RUF005 - a term
        why=f"ACL takes the third axis from the last for the channels; {repair}",
    )
    return (
        acl.float_rule("batch_norm", src),
        sizes_agree,
        acl.hazard(
            "acl.batch_norm.channel-axis",
            (channels.named("channels", given=sizes_agree) == 1) | (src.rank == 4),
            why=f"ACL normalises along another axis, which happens to be as long; {repair}",
        ),
        *layout_rules("batch_norm", is_known=NHWC),
    )
