"""Scan's variants. Each adds in the same order, and so gives the same bits."""

from acl_py.kernels.scan.variants.cores import CORES
from acl_py.kernels.scan.variants.general import GENERAL
from acl_py.kernels.scan.variants.tiles import ONE_PASS, TILES

VARIANTS = (ONE_PASS, TILES, CORES, GENERAL)
