"""Pooling's variants. Each adds in the same order, and so gives the same bits."""

from acl_py.kernels.pooling.variants.general import GENERAL
from acl_py.kernels.pooling.variants.vectors import CHANNELS, ROWS

VARIANTS = (ROWS, CHANNELS, GENERAL)
