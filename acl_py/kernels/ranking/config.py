"""The operands, attributes and rules of ArgMinMax and TopK."""

from typing import Literal

import attrs

from acl_py.kernels.axes import along
from acl_py.tensor_info import Shape, TensorInfo
from acl_py.validate import (
    Attribute,
    Config,
    Operand,
    OptionalInfo,
    Rule,
    dynamic_function,
    inferred,
)
from acl_py.validate.terms import Term

src, dst = map(Operand, ("src", "dst"))
k, keepdims = map(Attribute, ("k", "keepdims"))


def _result_rules(op: str, shape: Term, why: str) -> tuple[Rule, ...]:
    return (
        Rule(f"{op}.dst-shape", dst.shape == shape, why=why),
        Rule(f"{op}.dst-dtype", dst.dtype == "int64", why="dst holds positions, as int64"),
    )


@dynamic_function
def _kept_axis(keepdims: bool) -> Shape:
    return (1,) * keepdims


_reduced = along("arg_min_max", src)
_one_each = _reduced.before + _kept_axis(keepdims) + _reduced.after


@attrs.frozen
class ArgMinMaxConfig(Config):
    """One call of `ArgMinMaxKernel`."""

    op = "arg_min_max"
    rules = (
        _reduced.exists,
        Rule(f"{op}.empty-axis", _reduced.length >= 1, why="an empty axis has no extreme"),
        *_result_rules(op, _one_each, "dst needs src's shape, with the axis left out or kept as 1"),
    )
    inferred_dst = inferred(_one_each, "int64")

    src: TensorInfo
    dst: OptionalInfo = None
    operation: Literal["max", "min"] = attrs.field(default="max", kw_only=True)
    axis: int = attrs.field(default=0, kw_only=True)
    keepdims: bool = attrs.field(default=False, kw_only=True)
    select_last_index: bool = attrs.field(default=False, kw_only=True)


_ranked = along("top_k", src)
_has_k = Rule(
    "top_k.k-range",
    (k >= 0) & (k <= _ranked.length),
    why="k must be from 0 to the length of the axis",
)
_k_each = _ranked.before + (k.named("k", given=_has_k),) + _ranked.after  # noqa: RUF005 - terms


@attrs.frozen
class TopKConfig(Config):
    """One call of `TopKKernel`."""

    op = "top_k"
    rules = (
        _ranked.exists,
        _has_k,
        *_result_rules(op, _k_each, "dst needs src's shape, with k along the axis"),
    )
    inferred_dst = inferred(_k_each, "int64")

    src: TensorInfo
    dst: OptionalInfo = None
    k: int = attrs.field(kw_only=True)
    axis: int = attrs.field(default=-1, kw_only=True)
    largest: bool = attrs.field(default=True, kw_only=True)
