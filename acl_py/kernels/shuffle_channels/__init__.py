"""ShuffleChannels: interleave the groups of an axis."""

from collections.abc import Collection

from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.shuffle_channels.cases import CASES
from acl_py.kernels.shuffle_channels.config import ShuffleChannelsConfig
from acl_py.kernels.shuffle_channels.reference import reference
from acl_py.kernels.shuffle_channels.variants import VARIANTS


class ShuffleChannelsKernel(Kernel[ShuffleChannelsConfig]):
    """Along an axis of length C, `dst[j] = src[(j % group) * (C // group) + j // group]`.

    Attributes of `validate` and `configure`:
        group: How many groups src's axis is made of. It must divide C.
        axis: The axis to shuffle. A negative one counts from the last.
    """

    validate, configure = entry_points(ShuffleChannelsConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = CASES

    @staticmethod
    def uncut_axes(config: ShuffleChannelsConfig) -> Collection[int]:
        return (config.axis % config.src.rank,)
