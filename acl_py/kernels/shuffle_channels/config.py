"""ShuffleChannels' operands, attributes and rules."""

import attrs

from acl_py.kernels.common.axes import along
from acl_py.kernels.shuffle_channels.profiles import CLDNN_RULES, OPENVINO_RULES, acl_rules
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Attribute, Config, Operand, OptionalInfo, Rule, inferred

src, dst = map(Operand, ("src", "dst"))
group = Attribute("group")

_axis = along("shuffle_channels", src)
has_axis, channels = _axis.exists, _axis.length
has_groups = Rule("shuffle_channels.group-positive", group >= 1, why="group must be at least 1")
divides = Rule(
    "shuffle_channels.group-divides",
    channels % group.named("group", given=has_groups) == 0,
    why="group must divide the length of the axis, so that the groups are of one size",
)
same_shape = Rule("shuffle_channels.dst-shape", dst.shape == src.shape, why="dst needs src's shape")

_PROFILES = {
    "acl": acl_rules(channels, has_axis, divides, same_shape),
    "openvino": OPENVINO_RULES,
    "cldnn": CLDNN_RULES,
}


@attrs.frozen
class ShuffleChannelsConfig(Config):
    """One call of `ShuffleChannelsKernel`."""

    op = "shuffle_channels"
    rules = (
        has_axis,
        has_groups,
        divides,
        same_shape,
        Rule("shuffle_channels.dst-dtype", dst.dtype == src.dtype, why="dst needs src's dtype"),
    )
    profiles = _PROFILES
    inferred_dst = inferred(src.shape, src.dtype, src.layout)

    src: TensorInfo
    dst: OptionalInfo = None
    group: int = attrs.field(kw_only=True)
    axis: int = attrs.field(default=1, kw_only=True)
