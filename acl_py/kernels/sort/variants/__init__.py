"""Sort's variants. No two entries of a row are equal, so each finds the same order."""

from acl_py.kernels.sort.variants.cores import CORES
from acl_py.kernels.sort.variants.general import GENERAL
from acl_py.kernels.sort.variants.radix import RADIX
from acl_py.kernels.sort.variants.tiles import TILES

VARIANTS = (TILES, RADIX, CORES, GENERAL)
