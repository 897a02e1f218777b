"""If: which branches may be taken, and what is known of the results if that is both."""

from collections.abc import Sequence

from onnx import TypeProto

from acl_py.onnx import rules
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.operators.reshaping import reshaped
from acl_py.onnx.values import Opaque, Symbol, Value


def possible(node: NodeLowering, condition: Value) -> list[str]:
    if set(condition.dims) == {1}:
        condition = reshaped(node, condition, ())
    if isinstance(truth := node.number(condition, "cond"), Symbol):
        return ["then_branch", "else_branch"]
    return ["then_branch" if truth else "else_branch"]


def merged(node: NodeLowering, results: Sequence[Sequence[Value | Opaque]]) -> list[Value | Opaque]:
    for outputs in results:
        node.require(rules.OUTPUT_COUNT, count=len(node.node.outputs), expected=len(outputs))
    return [
        each[0] if len(each) == 1 else _either(node, *each) for each in zip(*results, strict=True)
    ]


def _either(node: NodeLowering, first: Value | Opaque, second: Value | Opaque) -> Value | Opaque:
    if isinstance(first, Value) and isinstance(second, Value):
        node.require(rules.BRANCH_DTYPES, dtypes=(first.dtype.name, second.dtype.name))
        if first.rank == second.rank:
            pairs = zip(first.dims, second.dims, strict=True)
            return node.fresh([one if one == other else None for one, other in pairs], first.dtype)
        node.wait_for_rank("outputs")
    return Opaque(TypeProto(), later=True)
