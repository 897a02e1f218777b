"""A plug-in for acl_py. Importing it declares all that it adds."""

from typing import Any

from acl_py import MatMulKernel
from acl_py.plugins import add_onnx_operator, add_profile, call_kernel
from acl_py.validate import Operand, Rule

from .kernel import RowQuantizeKernel, has_rows, src

__all__ = ["RowQuantizeKernel", "row_quantize"]


def row_quantize(src: Any, limit: int = 127, *, out: Any = None, device: Any = None) -> Any:
    """The int8 codes of `src`, from `-limit` to `limit`, and a scale for each row."""
    return call_kernel(RowQuantizeKernel, src, limit=limit, out=out, device=device)


add_onnx_operator("RowQuantize", RowQuantizeKernel, domain="com.example")

_whole_vectors = Rule(
    "toy.row_quantize.length",
    src.shape[-1].named("length", given=has_rows) % 16 == 0,
    why="the board reads a row 16 elements at a time",
    basis="read",
)
_no_doubles = Rule(
    "toy.matmul.dtype", Operand("lhs").dtype != "float64", why="it has no float64", basis="read"
)
add_profile(
    "toy", "An imaginary board", {RowQuantizeKernel: [_whole_vectors], MatMulKernel: [_no_doubles]}
)
