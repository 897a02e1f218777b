"""SearchSorted's variants. The OpenCL that several of them share is in ../include."""

from acl_py.kernels.search_sorted.variants.buckets import BUCKETS
from acl_py.kernels.search_sorted.variants.cores import CORES
from acl_py.kernels.search_sorted.variants.general import GENERAL
from acl_py.kernels.search_sorted.variants.tiles import TILES

VARIANTS = (BUCKETS, TILES, CORES, GENERAL)
