"""Scatter's operands, attributes and rules."""

from typing import Literal, TypeAlias

import attrs

from acl_py._pickles import GrowsFields
from acl_py.dtypes import INTEGERS
from acl_py.kernels.common.indices import Bounds
from acl_py.kernels.scatter.profiles import acl_rules
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Attribute, Config, InPlace, Operand, Rule, arithmetic_rules

Reduction: TypeAlias = Literal["update", "add", "sub", "mul", "min", "max", "mean"]

updates, indices, dst = map(Operand, ("updates", "indices", "dst"))
reduction = Attribute("reduction")

has_axis = Rule(
    "scatter.indices-rank",
    indices.rank >= 1,
    why="indices needs a last axis, which holds the components of each index",
)
k = indices.shape[-1].named("k", given=has_axis)
fits = Rule(
    "scatter.index-length",
    (k >= 1) & (k <= dst.rank),
    why="an index picks along dst's outermost axes, so it has from 1 to dst.rank components",
)
block = dst.shape[k:].named("block", given=fits)
matches = Rule(
    "scatter.updates-shape",
    updates.shape == indices.shape[:-1] + block,
    why="updates needs one block of dst for each index",
)


def dtype_rules(op: str) -> tuple[Rule, ...]:
    """The rules about dtypes, which every scatter shares."""
    on_bools = dst.dtype == "bool"
    return (
        Rule(f"{op}.updates-dtype", updates.dtype == dst.dtype, why="updates needs dst's dtype"),
        Rule(f"{op}.index-dtype", indices.dtype.isin(INTEGERS), why="indices must be integers"),
        Rule(
            f"{op}.bool-sub", on_bools.implies(reduction != "sub"), why="bools cannot be subtracted"
        ),
        Rule(f"{op}.bool-mean", on_bools.implies(reduction != "mean"), why="bools have no mean"),
    )


DEVICE_RULES = arithmetic_rules(
    reduction.isin(("add", "sub", "mul", "mean")), dst.dtype, divides=reduction == "mean"
)

_PROFILES = {"acl": acl_rules(k, fits, matches)}


@attrs.frozen(getstate_setstate=False)
class ScatterConfig(GrowsFields, Config):
    """One call of `ScatterKernel`."""

    op = "scatter"
    rules = (has_axis, fits, matches, *dtype_rules(op))
    device_rules = DEVICE_RULES
    profiles = _PROFILES

    updates: TensorInfo
    indices: TensorInfo
    dst: InPlace
    reduction: Reduction = attrs.field(default="update", kw_only=True)
    zero_init: bool = attrs.field(default=False, kw_only=True)
    bounds: Bounds = attrs.field(default="skip", kw_only=True)
    wrap_negative: bool = attrs.field(default=False, kw_only=True)
    ordered: bool = attrs.field(default=True, kw_only=True)
    include_self: bool = attrs.field(default=True, kw_only=True)
