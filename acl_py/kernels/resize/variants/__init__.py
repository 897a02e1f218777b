"""Resize's variants. Each adds in the same order, and so gives the same bits."""

from acl_py.kernels.resize.variants.bands import BANDS
from acl_py.kernels.resize.variants.elements import GENERAL, VECTORS
from acl_py.kernels.resize.variants.rows import ROWS

VARIANTS = (ROWS, BANDS, VECTORS, GENERAL)
