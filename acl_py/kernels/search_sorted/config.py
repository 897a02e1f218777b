"""SearchSorted's operands, attributes and rules."""

import attrs

from acl_py.kernels.search_sorted.profiles import OPENVINO_RULES
from acl_py.tensor_info import TensorInfo
from acl_py.validate import (
    Attribute,
    Config,
    DTypeName,
    Operand,
    OptionalInfo,
    Rule,
    function,
    inferred,
)

sequence, values, dst = map(Operand, ("sorted_sequence", "values", "dst"))
out_dtype = Attribute("out_dtype")


@function
def _or_int64(name: str | None) -> str:
    return name or "int64"


has_axis = Rule(
    "search_sorted.sequence-rank",
    sequence.rank >= 1,
    why="sorted_sequence needs a last axis to search along",
)
length = sequence.shape[-1].named("length", given=has_axis)

_PROFILES = {"openvino": OPENVINO_RULES}


@attrs.frozen
class SearchSortedConfig(Config):
    """One call of `SearchSortedKernel`."""

    op = "search_sorted"
    rules = (
        has_axis,
        Rule(
            "search_sorted.values-shape",
            (sequence.rank > 1).implies(values.shape[:-1] == sequence.shape[:-1]),
            why="unless sorted_sequence is 1-D, values needs its rank and its leading sizes",
        ),
        Rule(
            "search_sorted.values-dtype",
            values.dtype == sequence.dtype,
            why="values needs sorted_sequence's dtype",
        ),
        Rule(
            "search_sorted.dst-shape",
            dst.shape == values.shape,
            why="dst needs the shape of values",
        ),
        Rule(
            "search_sorted.position-dtype",
            dst.dtype.isin(("int32", "int64")),
            why="positions are int32 or int64",
        ),
        Rule(
            "search_sorted.dst-dtype",
            (out_dtype == None) | (dst.dtype == out_dtype),  # noqa: E711 - this builds a term
            why="dst needs the dtype that out_dtype names",
        ),
        Rule(
            "search_sorted.length",
            (dst.dtype == "int32").implies(length < 2**31),
            why="int32 cannot hold every position in a sequence this long; use int64",
        ),
    )
    profiles = _PROFILES
    inferred_dst = inferred(values.shape, _or_int64(out_dtype))

    sorted_sequence: TensorInfo
    values: TensorInfo
    dst: OptionalInfo = None
    right: bool = attrs.field(default=False, kw_only=True)
    out_dtype: DTypeName | None = attrs.field(default=None, kw_only=True)
