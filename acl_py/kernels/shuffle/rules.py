"""What a shuffle needs to mean something, and what ACL, OpenVINO and clDNN need besides."""

from acl_py.kernels.axes import along
from acl_py.tensor_info import LAYOUTS
from acl_py.validate import Attribute, Every, Operand, Rule, inferred
from acl_py.validate.profiles import in_memory_order, row_major

src, dst = map(Operand, ("src", "dst"))
group, axis = map(Attribute, ("group", "axis"))

_axis = along("shuffle_channels", src)
has_axis, channels = _axis.exists, _axis.length
has_groups = Rule("shuffle_channels.group-positive", group >= 1, why="group must be at least 1")
divides = Rule(
    "shuffle_channels.group-divides",
    channels % group.named("group", given=has_groups) == 0,
    why="group must divide the length of the axis, so that the groups are of one size",
)
same_shape = Rule("shuffle_channels.dst-shape", dst.shape == src.shape, why="dst needs src's shape")

RULES = (
    has_axis,
    has_groups,
    divides,
    same_shape,
    Rule("shuffle_channels.dst-dtype", dst.dtype == src.dtype, why="dst needs src's dtype"),
)
INFERRED_DST = inferred(src.shape, src.dtype, src.layout)

# After ACL 52.3's CLChannelShuffleLayer.
acl_rank = Rule(
    "acl.shuffle_channels.rank",
    src.rank == 4,
    why="ACL shuffles tensors of 4 axes: batch, channels, height and width",
    basis="observed",
)
acl_layout = Rule(
    "acl.shuffle_channels.layout",
    Every(lambda x: (x.rank == 4).implies(x.layout.isin((LAYOUTS["nchw"], LAYOUTS["nhwc"], None)))),
    why="ACL's layouts are nchw and nhwc",
    basis="observed",
)
_both_regular = (src.layout != None) & (dst.layout != None)  # noqa: E711 - this builds a term
acl_shape = Rule(
    "acl.shuffle_channels.shape",
    _both_regular.implies(
        in_memory_order(dst).named("acl_dst", given=(same_shape, acl_rank, acl_layout))
        == in_memory_order(src).named("acl_src")
    ),
    why="ACL compares the shapes in memory order, so give src and dst one layout",
    basis="observed",
)
_ACL = (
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
        _both_regular.implies(dst.layout.named("dst.layout", given=acl_shape) == src.layout),
        why="ACL never compares the layouts, and would write dst as if it had src's",
        severity="warning",
        basis="read",
    ),
)

# After OpenVINO 2026.5's ShuffleChannels in the GPU plugin.
_OPENVINO = (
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
_CLDNN = (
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
PROFILES = {"acl": _ACL, "openvino": _OPENVINO, "cldnn": _CLDNN}
