"""ShuffleChannels' variants."""

from acl_py.kernels.shuffle_channels.variants.general import GENERAL
from acl_py.kernels.shuffle_channels.variants.planes import PLANES
from acl_py.kernels.shuffle_channels.variants.realign import REALIGN
from acl_py.kernels.shuffle_channels.variants.transpose import TRANSPOSE

VARIANTS = (REALIGN, TRANSPOSE, PLANES, GENERAL)
