"""LookupTable's operands and attributes."""

import math
from typing import Literal, TypeAlias

import attrs

from acl_py.kernels.indices import Bounds
from acl_py.kernels.lookup.rules import INFERRED_DST, PROFILES, RULES, axes_named
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, OptionalInfo

AxisName: TypeAlias = Literal["xyf", "batch", "feature", "y", "x"]


@attrs.frozen
class LookupTableConfig(Config):
    """One call of `LookupTableKernel`."""

    op = "lookup_table"
    rules = RULES
    profiles = PROFILES
    inferred_dst = INFERRED_DST

    src: TensorInfo
    indices: TensorInfo
    dst: OptionalInfo = None
    axis: int | AxisName = attrs.field(default="xyf", kw_only=True)
    bounds: Bounds = attrs.field(default="skip", kw_only=True)
    wrap_negative: bool = attrs.field(default=False, kw_only=True)


def table_axes(config: LookupTableConfig) -> tuple[int, ...]:
    """The axes of src that an index counts through, outermost first."""
    return axes_named(config.axis, config.src.rank)


def table_length(config: LookupTableConfig) -> int:
    """How many values an index chooses among."""
    return math.prod(config.src.sizes[axis] for axis in table_axes(config))
