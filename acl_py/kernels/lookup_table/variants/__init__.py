"""LookupTable's variants."""

from acl_py.kernels.lookup_table.variants.general import GENERAL
from acl_py.kernels.lookup_table.variants.strips import STRIPS
from acl_py.kernels.lookup_table.variants.tiles import TILES

VARIANTS = (TILES, STRIPS, GENERAL)
