"""What a search needs to mean something, and what OpenVINO needs besides."""

from acl_py.validate import Attribute, Every, Operand, Rule, function, inferred
from acl_py.validate.profiles import row_major

sequence, values, dst = map(Operand, ("sorted_sequence", "values", "dst"))
out_dtype = Attribute("out_dtype")


@function
def _or_int64(name: str | None) -> str:
    return name or "int64"


INFERRED_DST = inferred(values.shape, _or_int64(out_dtype))

has_axis = Rule(
    "search_sorted.sequence-rank",
    sequence.rank >= 1,
    why="sorted_sequence needs a last axis to search along",
)
length = sequence.shape[-1].named("length", given=has_axis)

RULES = (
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
    Rule("search_sorted.dst-shape", dst.shape == values.shape, why="dst needs the shape of values"),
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

_OPENVINO_DTYPES = (
    *("int8", "int16", "int32", "int64"),
    *("uint8", "uint16", "uint32"),
    *("float16", "float32"),
)
# After SearchSorted in OpenVINO 2026.5's GPU plugin. Its shape rules are the ones above.
PROFILES = {
    "openvino": (
        Rule(
            "openvino.search_sorted.dtype",
            sequence.dtype.isin(_OPENVINO_DTYPES),
            why="OpenVINO's GPU plugin searches no bool, uint64 or float64 data",
            basis="read",
        ),
        Rule(
            "openvino.search_sorted.rank",
            Every(lambda operand: operand.rank <= 5),
            why="OpenVINO's GPU plugin searches tensors of at most 5 axes",
            basis="read",
        ),
        Rule(
            "openvino.search_sorted.layout",
            Every(row_major),
            why="OpenVINO's GPU plugin searches only the plain layouts, bfyx and bfzyx",
            basis="read",
        ),
        Rule(
            "openvino.search_sorted.padding",
            Every(lambda operand: ~operand.padded),
            why="OpenVINO accepts padding, and its kernel then reads and writes as if without it",
            severity="warning",
            basis="read",
        ),
    )
}
