"""Constant folding: a kernel's reference, run on the host. Sizes may flow through as symbols."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from acl_py.kernels import Kernel
from acl_py.onnx.values import Symbol, Value
from acl_py.tensor_info import TensorInfo

LARGEST = 2**20  # elements of one operand. Beyond that the device is quicker, and holds the result
BUDGET = 2**26  # elements of a whole graph, since a small file can describe vast constants
_LIST = 64  # so few elements are sizes or axes, which other nodes need, so they are always folded

# Kernels that only move their first operand, and kernels that work element by element.
_MOVING = ("copy", "gather")
_ELEMENTWISE = ("copy", "arithmetic", "comparison", "where")


def cost(op: str, sources: Sequence[Value], result: TensorInfo) -> int | None:
    """What folding takes from the budget, or None if it cannot be done."""
    if result.dynamic or not all(source.on_host for source in sources):
        return None
    largest = max(result.size, *(source.info.size for source in sources))
    if largest > LARGEST:
        return None
    partial = [not source.constant for source in sources]
    if any(partial) and (largest > _LIST or not _takes_symbols(op, partial)):
        return None
    return 0 if largest <= _LIST else largest


def _takes_symbols(op: str, partial: Sequence[bool]) -> bool:
    return op in _ELEMENTWISE or (op in _MOVING and not any(partial[1:]))


def blank(info: TensorInfo, sources: Sequence[Value]) -> Value:
    """Host memory for the result."""
    serials = None if all(each.constant for each in sources) else np.zeros(info.size, np.int64)
    return Value.of(np.zeros(info.sizes, info.dtype), serials)


def fold(
    kind: type[Kernel[Any]], sources: Sequence[Value], dst: Value, attributes: Mapping[str, Any]
) -> None:
    """Do what the kernel would. One that infers no dst has it as an argument of its reference."""
    if dst.info.size == 0:
        return
    reference, op = vars(kind)["reference"], kind.config_type.op
    operands = [*sources, dst] if kind.config_type.inferred_dst is None else sources
    arrays = [operand.array() for operand in operands]
    dst.array()[...] = reference(*arrays, **attributes)
    if all(source.constant for source in sources):
        return
    serials = dst.serials()
    if op in _MOVING and sources[0].dtype == dst.dtype:
        others = [serials] if op == "copy" else arrays[1:]
        serials[...] = reference(sources[0].serials(), *others, **attributes)
    else:
        unknown = np.any([np.broadcast_to(each.serials(), serials.shape) for each in sources], 0)
        serials[unknown] = [Symbol().serial for _ in range(np.count_nonzero(unknown))]
