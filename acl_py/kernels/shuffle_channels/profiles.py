"""What ACL, OpenVINO and clDNN need of a shuffle, besides our own rules."""

from acl_py.tensor_info import LAYOUTS
from acl_py.validate import Attribute, Every, Operand, Rule
from acl_py.validate.profiles import in_memory_order, row_major
from acl_py.validate.terms import Term

src, dst = map(Operand, ("src", "dst"))
group, axis = map(Attribute, ("group", "axis"))


def acl_rules(channels: Term, has_axis: Rule, divides: Rule, same_shape: Rule) -> tuple[Rule, ...]:
    """After ACL 52.3's CLChannelShuffleLayer. The arguments are config.py's."""
    acl_rank = Rule(
        "acl.shuffle_channels.rank",
        src.rank == 4,
        why="ACL shuffles tensors of 4 axes: batch, channels, height and width",
        basis="observed",
    )
    acl_layout = Rule(
        "acl.shuffle_channels.layout",
        Every(
            lambda x: (x.rank == 4).implies(x.layout.isin((LAYOUTS["nchw"], LAYOUTS["nhwc"], None)))
        ),
        why="ACL's layouts are nchw and nhwc",
        basis="observed",
    )
    both_regular = (src.layout != None) & (dst.layout != None)  # noqa: E711 - this builds a term
    acl_shape = Rule(
        "acl.shuffle_channels.shape",
        both_regular.implies(
            in_memory_order(dst).named("acl_dst", given=(same_shape, acl_rank, acl_layout))
            == in_memory_order(src).named("acl_src")
        ),
        why="ACL compares the shapes in memory order, so give src and dst one layout",
        basis="observed",
    )
    return (
        acl_rank,
        Rule(
            "acl.shuffle_channels.axis",
            axis.named("axis", given=(has_axis, acl_rank)).isin((1, -3)),
            why="ACL shuffles only the channels, which are axis 1",
            basis="observed",
        ),
        acl_layout,
        Rule(
            "acl.shuffle_channels.group",
            (group.named("group", given=divides) >= 2) & (group < channels),
            why="ACL refuses a shuffle that changes nothing: one group, or one for each channel",
            basis="observed",
        ),
        Rule(
            "acl.shuffle_channels.dtype",
            src.dtype != "bool",
            why="ACL has no bool data",
            basis="read",
        ),
        acl_shape,
        Rule(
            "acl.shuffle_channels.mixed-layouts",
            both_regular.implies(dst.layout.named("dst.layout", given=acl_shape) == src.layout),
            why="ACL never compares the layouts, and would write dst as if it had src's",
            severity="warning",
            basis="read",
        ),
    )


# After OpenVINO 2026.5's ShuffleChannels in the GPU plugin.
OPENVINO_RULES = (
    Rule(
        "openvino.shuffle_channels.dtype",
        src.dtype.isin(("float16", "float32", "int8", "uint8")),
        why="OpenVINO's GPU plugin shuffles float16, float32, int8 and uint8",
        basis="read",
    ),
    Rule(
        "openvino.shuffle_channels.rank",
        src.rank <= 4,
        why="OpenVINO's GPU plugin shuffles tensors of at most 4 axes",
        basis="read",
    ),
)

# After clDNN 2019's shuffle_channels.
CLDNN_RULES = (
    Rule(
        "cldnn.shuffle_channels.dtype",
        src.dtype.isin(("float16", "float32")),
        why="clDNN shuffles float16 and float32",
        basis="read",
    ),
    Rule(
        "cldnn.shuffle_channels.layout",
        Every(row_major),
        why="clDNN shuffles only the layout bfyx",
        basis="read",
    ),
)
