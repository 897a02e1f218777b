"""ONNX's operators. Each takes a `Lowering` and the node's inputs, and returns its outputs."""

from collections.abc import Callable

from acl_py.onnx.operators import building, elementwise, indexing, reshaping, views
from acl_py.onnx.values import Value

# Every version in force in these operator sets has been read, and is described.
OPSETS = range(11, 30)

OPERATORS: dict[str, Callable[..., Value | tuple[Value, ...]]] = {
    **building.OPERATORS,
    **elementwise.OPERATORS,
    **indexing.OPERATORS,
    **reshaping.OPERATORS,
    **views.OPERATORS,
}
