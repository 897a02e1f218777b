"""Constant folding: a kernel's reference, run on the host. Sizes may flow through as symbols."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from acl_py.kernels import Kernel
from acl_py.onnx.values import SHORT, Symbol, Value
from acl_py.tensor_info import TensorInfo

LARGEST = 2**20  # elements of one operand. Beyond that the device is quicker, and holds the result
BUDGET = 2**26  # elements of a whole graph, since a small file can describe vast constants
_LAYER = 2**10  # the same for the other kernels, whose references are slow

# Kernels that only move their first operand, and kernels that work element by element.
_MOVING = ("copy", "gather")
_ELEMENTWISE = ("copy", "arithmetic", "comparison", "where")
_QUICK = (
    *(*_MOVING, *_ELEMENTWISE, "arg_min_max", "gather_nd", "lookup_table", "scatter"),
    *("scatter_elements", "shuffle_channels", "top_k"),
)


def cost(op: str, sources: Sequence[Value], result: TensorInfo) -> int | None:
    """What folding takes from the budget, or None if it cannot be done."""
    if result.dynamic or not all(source.on_host for source in sources):
        return None
    largest = max(result.size, *(source.info.size for source in sources))
    if largest > (LARGEST if op in _QUICK else _LAYER):
        return None
    partial = [not source.constant for source in sources]
    if any(partial) and (largest > SHORT or not _takes_symbols(op, partial)):
        return None
    return 0 if largest <= SHORT else largest  # other nodes need sizes, so those are always folded


def _takes_symbols(op: str, partial: Sequence[bool]) -> bool:
    return op in _ELEMENTWISE or (op in _MOVING and not any(partial[1:]))


def blank(info: TensorInfo, sources: Sequence[Value]) -> Value:
    """Host memory for the result."""
    serials = None if all(each.constant for each in sources) else np.zeros(info.size, np.int64)
    return Value.of(np.zeros(info.sizes, info.dtype), serials)


def fold(
    kind: type[Kernel[Any]], operands: Sequence[Value | None], attributes: Mapping[str, Any]
) -> None:
    """Do what the kernel would. One that infers no dst has it as an argument of its reference."""
    schema, op = kind.config_type.schema(), kind.config_type.op
    given = [each for each in operands if each is not None]
    sources, outputs = given[: -len(schema.outputs)], given[-len(schema.outputs) :]
    if (dst := outputs[0]).info.size == 0:
        return
    reference = vars(kind)["reference"]
    arrays = [each and each.array() for each in operands[: len(operands) - len(schema.inferred)]]
    results = reference(*arrays, **attributes)
    for output, result in zip(outputs, results if len(outputs) > 1 else [results], strict=True):
        output.array()[...] = result
    if all(source.constant for source in sources):
        return
    serials = dst.serials()
    if op in _MOVING and sources[0].dtype == dst.dtype:
        others = [serials] if op == "copy" else arrays[1:]
        serials[...] = reference(sources[0].serials(), *others, **attributes)
    else:
        unknown = np.any([np.broadcast_to(each.serials(), serials.shape) for each in sources], 0)
        serials[unknown] = [Symbol().serial for _ in range(np.count_nonzero(unknown))]
