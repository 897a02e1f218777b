"""Pad's operands, attributes and rules."""

from types import MappingProxyType
from typing import Literal, TypeAlias

import attrs

from acl_py.kernels.pad.profiles import acl_rules
from acl_py.tensor_info import Shape, TensorInfo
from acl_py.validate import (
    UNKNOWN,
    Attribute,
    Config,
    Operand,
    OptionalInput,
    Output,
    Rule,
    dynamic_function,
    elementwise,
    inferred,
    length,
)

Mode: TypeAlias = Literal["constant", "edge", "reflect", "symmetric", "wrap"]

src, value, dst = map(Operand, ("src", "value", "dst"))
before, after, mode = map(Attribute, ("before", "after", "mode"))


@elementwise
def _padded(size: int, before: int, after: int) -> int:
    return before + size + after


@elementwise
def _can_repeat(size: int, before: int, after: int) -> bool:
    return size + min(before, 0) + min(after, 0) > 0 or max(before, after) <= 0


@elementwise
def _not_negative(size: int) -> bool:
    return size >= 0


@dynamic_function
def _all(verdicts: Shape) -> object:
    return False not in verdicts and (UNKNOWN if None in verdicts else True)


_each_axis = Rule(
    "pad.width-count",
    (length(before) == src.rank) & (length(after) == src.rank),
    why="before and after each need one width for every axis of src",
)
_sizes = _padded(src.shape, before, after).named("padded_shape", given=_each_axis)
_within = Rule(
    "pad.crop",
    _all(_not_negative(_sizes)),
    why="negative widths cannot remove more elements than an axis has",
)
_shape = _sizes.named("result_shape", given=_within)
_repeatable = _can_repeat(src.shape, before, after).named("repeatable", given=_each_axis)


@attrs.frozen
class PadConfig(Config):
    """One call of `PadKernel`."""

    op = "pad"
    rules = (
        Rule(
            "pad.empty-axis",
            (mode != "constant").implies(_all(_repeatable)),
            why="only the mode 'constant' can extend an axis that is empty, or is cropped to that",
        ),
        Rule("pad.value-rank", value.given.implies(value.rank == 0), why="value must be a scalar"),
        Rule(
            "pad.value-dtype",
            value.given.implies(value.dtype == src.dtype),
            why="value needs src's dtype",
        ),
        Rule("pad.dst-shape", dst.shape == _shape, why="dst needs src's sizes plus the widths"),
        Rule("pad.dst-dtype", dst.dtype == src.dtype, why="dst needs src's dtype"),
    )
    profiles = MappingProxyType({"acl": acl_rules(_each_axis)})
    inferred_dst = inferred(_shape, src.dtype)

    src: TensorInfo
    value: OptionalInput = None
    dst: Output = None
    before: tuple[int, ...] = attrs.field(kw_only=True)
    after: tuple[int, ...] = attrs.field(kw_only=True)
    mode: Mode = attrs.field(default="constant", kw_only=True)
