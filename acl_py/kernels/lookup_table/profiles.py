"""What clDNN needs of a lookup, besides our own rules."""

from acl_py.tensor_info import LAYOUTS
from acl_py.validate import Attribute, Every, Operand, Rule
from acl_py.validate.profiles import row_major
from acl_py.validate.terms import Term

src, indices, dst = map(Operand, ("src", "indices", "dst"))
axis, bounds, wrap_negative = map(Attribute, ("axis", "bounds", "wrap_negative"))
_flat = axis == "xyf"


def cldnn_rules(axis_number: Term, no_broadcast: Term) -> tuple[Rule, ...]:
    """After clDNN 2019's lookup_table. The arguments are config.py's."""
    return (
        Rule(
            "cldnn.lookup_table.dtype",
            src.dtype.isin(("float16", "float32", "int8")),
            why="clDNN looks up float16, float32 and int8",
            basis="read",
        ),
        Rule(
            "cldnn.lookup_table.index-dtype",
            indices.dtype == "float32",
            why="clDNN takes float32 indices only",
            basis="read",
        ),
        Rule(
            "cldnn.lookup_table.broadcast",
            _flat | no_broadcast,
            why="clDNN does not broadcast",
            basis="read",
        ),
        Rule(
            "cldnn.lookup_table.padding",
            ~src.padded & ~dst.padded,
            why="clDNN takes no padding on src or dst",
            basis="read",
        ),
        Rule(
            "cldnn.lookup_table.layout",
            Every(lambda x: row_major(x) | (_flat & (x.layout == LAYOUTS["yxfb"]))),
            why="clDNN takes the layout bfyx, and with axis='xyf' also yxfb",
            basis="read",
        ),
        Rule(
            "cldnn.lookup_table.attributes",
            (bounds == "skip") & ~wrap_negative,
            why="clDNN checks no index, so it can neither clip, raise nor wrap",
            basis="observed",
        ),
        Rule(
            "cldnn.lookup_table.value-order",
            (axis_number < 3).implies(indices.shape[axis_number] <= 1),
            why="with several values along batch, feature or y, "
            "clDNN keeps them innermost in memory",
            severity="warning",
            basis="observed",
        ),
        Rule(
            "cldnn.lookup_table.index-order",
            _flat.implies(src.layout != LAYOUTS["yxfb"]),
            why="in yxfb, clDNN counts an index through Y, X, F, where ours counts through F, Y, X",
            severity="warning",
            basis="observed",
        ),
    )
