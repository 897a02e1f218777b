"""Scatter's variants. The OpenCL that several of them share is in ../include."""

from acl_py.kernels.scatter.variants.atomic import ATOMIC
from acl_py.kernels.scatter.variants.binned import BINNED
from acl_py.kernels.scatter.variants.general import GENERAL
from acl_py.kernels.scatter.variants.hot_slot import HOT_SLOT
from acl_py.kernels.scatter.variants.owner import OWNER
from acl_py.kernels.scatter.variants.points import POINTS
from acl_py.kernels.scatter.variants.private import PRIVATE
from acl_py.kernels.scatter.variants.sort import SORT
from acl_py.kernels.scatter.variants.sort_bins import SORT_BINS
from acl_py.kernels.scatter.variants.winner import WINNER

VARIANTS = (PRIVATE, BINNED, ATOMIC, HOT_SLOT, WINNER, SORT, SORT_BINS, POINTS, OWNER, GENERAL)
