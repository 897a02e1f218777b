"""ShuffleChannels' operands and attributes."""

import attrs

from acl_py.kernels.shuffle.rules import INFERRED_DST, PROFILES, RULES
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, OptionalInfo


@attrs.frozen
class ShuffleChannelsConfig(Config):
    """One call of `ShuffleChannelsKernel`."""

    op = "shuffle_channels"
    rules = RULES
    profiles = PROFILES
    inferred_dst = INFERRED_DST

    src: TensorInfo
    dst: OptionalInfo = None
    group: int = attrs.field(kw_only=True)
    axis: int = attrs.field(default=1, kw_only=True)
