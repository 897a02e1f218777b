"""Matrix products."""

from collections.abc import Callable

from acl_py.kernels.matmul import MatMulKernel
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.operators.formulas import binary, cast, require_rank, require_stretches, widened
from acl_py.onnx.operators.views import transposed
from acl_py.onnx.values import Value


def _matmul(node: NodeLowering, lhs: Value, rhs: Value) -> Value:
    node.is_kernel(MatMulKernel, lhs="A", rhs="B")
    return node.compute(MatMulKernel, lhs, rhs)


def _gemm(node: NodeLowering, lhs: Value, rhs: Value, addend: Value | None = None) -> Value:
    alpha, beta, dtype = node.attributes["alpha"], node.attributes["beta"], lhs.dtype
    require_rank(node, lhs, "A", *((1, 8) if node.version >= 29 else (2, 2)))
    require_rank(node, rhs, "B", 2, 2)
    if node.attributes["transA"]:
        lhs = transposed(node, lhs, (*range(lhs.rank - 2), *range(lhs.rank)[:-3:-1]))
    if node.attributes["transB"]:
        rhs = transposed(node, rhs, (1, 0))
    if addend:
        require_stretches(node, addend, "C", (*lhs.dims[:-1], rhs.dims[1]))
    addend = addend if beta else None
    if alpha == 1 and (beta == 1 or not addend):
        return node.compute(MatMulKernel, lhs, rhs, addend)

    def scaled(value: Value, factor: float) -> Value:
        value = widened(node, value) if dtype.kind == "f" else cast(node, value, "float64")
        return value if factor == 1 else binary(node, "multiply", value, factor)

    result = scaled(node.compute(MatMulKernel, widened(node, lhs), widened(node, rhs)), alpha)
    return cast(
        node, binary(node, "add", result, scaled(addend, beta)) if addend else result, dtype
    )


OPERATORS: dict[str, Callable[..., Value]] = {"Gemm": _gemm, "MatMul": _matmul}
