"""Scatter's operands and attributes."""

from typing import Literal, TypeAlias

import attrs

from acl_py.kernels.indices import Bounds
from acl_py.kernels.scatter.rules import DEVICE_RULES, PROFILES, RULES
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config

Reduction: TypeAlias = Literal["update", "add", "sub", "mul", "min", "max", "mean"]


@attrs.frozen
class ScatterConfig(Config):
    """One call of `ScatterKernel`."""

    op = "scatter"
    rules = RULES
    device_rules = DEVICE_RULES
    profiles = PROFILES

    updates: TensorInfo
    indices: TensorInfo
    dst: TensorInfo
    reduction: Reduction = attrs.field(default="update", kw_only=True)
    zero_init: bool = attrs.field(default=False, kw_only=True)
    bounds: Bounds = attrs.field(default="skip", kw_only=True)
    wrap_negative: bool = attrs.field(default=False, kw_only=True)
    ordered: bool = attrs.field(default=True, kw_only=True)
