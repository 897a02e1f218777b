"""ONNX's operators. Each takes a `NodeLowering` and the node's inputs, and returns its outputs."""

from collections.abc import Callable

from acl_py.onnx.operators import (
    building,
    einsum,
    elementwise,
    indexing,
    normalization,
    products,
    quantization,
    random,
    reductions,
    reshaping,
    selection,
    spatial,
    views,
    windows,
)
from acl_py.onnx.values import Value

# Every version in force in these operator sets has been read, and is described.
OPSETS = range(7, 30)

OPERATORS: dict[str, Callable[..., Value | tuple[Value, ...]]] = {
    op: lower
    for family in (
        *(building, einsum, elementwise, indexing, normalization, products, quantization),
        *(random, reductions, reshaping, selection, spatial, views, windows),
    )
    for op, lower in family.OPERATORS.items()
}
