"""Activation's operands, attributes and rules."""

from types import MappingProxyType

import attrs
import numpy as np

from acl_py.dtypes import FLOATS, INTEGERS, DType
from acl_py.kernels.activation.profiles import ACL_RULES
from acl_py.kernels.common.activations import NEED_MATH, Activation
from acl_py.tensor_info import TensorInfo
from acl_py.validate import (
    Attribute,
    Config,
    Operand,
    Output,
    Rule,
    arithmetic_rules,
    function,
    inferred,
)

ON_INTEGERS: tuple[Activation, ...] = ("relu", "clip")

src, dst = map(Operand, ("src", "dst"))
activation, alpha, beta = map(Attribute, ("activation", "alpha", "beta"))


@function
def _is_bound(value: float | None, dtype: DType) -> bool:
    """From 2**53 up, a float may not be the integer that was given."""
    limits = np.iinfo(dtype)
    fits = value is None or (limits.min <= value <= limits.max and abs(value) < 2**53)
    return fits and (value or 0) % 1 == 0


_is_float = src.dtype.isin(FLOATS)
_clips_integers = (activation == "clip") & src.dtype.isin(INTEGERS)


@attrs.frozen
class ActivationConfig(Config):
    """One call of `ActivationKernel`."""

    op = "activation"
    rules = (
        Rule(
            "activation.dtype",
            _is_float | (src.dtype.isin(INTEGERS) & activation.isin(ON_INTEGERS)),
            why="it takes floats, and relu and clip take integers too; cast src first",
        ),
        Rule(
            "activation.integer-bounds",
            _clips_integers.implies(_is_bound(alpha, src.dtype) & _is_bound(beta, src.dtype)),
            why="a bound of integers is None, or a whole number in src's range and below 2**53",
        ),
        Rule("activation.dst-shape", dst.shape == src.shape, why="dst needs src's shape"),
        Rule("activation.dst-dtype", dst.dtype == src.dtype, why="dst needs src's dtype"),
    )
    profiles = MappingProxyType({"acl": ACL_RULES})
    device_rules = arithmetic_rules(_is_float, src.dtype, math=activation.isin(NEED_MATH))
    inferred_dst = inferred(src.shape, src.dtype)

    src: TensorInfo
    dst: Output = None
    activation: Activation = attrs.field(default="relu", kw_only=True)
    alpha: float | None = attrs.field(default=None, kw_only=True)
    beta: float | None = attrs.field(default=None, kw_only=True)
