"""What OpenVINO needs of a search, besides our own rules."""

from acl_py.validate import Every, Operand, Rule
from acl_py.validate.profiles import row_major

_OPENVINO_DTYPES = (
    *("int8", "int16", "int32", "int64"),
    *("uint8", "uint16", "uint32"),
    *("float16", "float32"),
)
# After SearchSorted in OpenVINO 2026.5's GPU plugin. Its shape rules are our own.
OPENVINO_RULES = (
    Rule(
        "openvino.search_sorted.dtype",
        Operand("sorted_sequence").dtype.isin(_OPENVINO_DTYPES),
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
