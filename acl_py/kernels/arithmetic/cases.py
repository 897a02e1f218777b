"""Calls of Arithmetic, for the fuzzer and the explorer."""

import typing
from typing import Any

import numpy as np

from acl_py.kernels.arithmetic.config import LOGICAL, ON_BITS, ON_BOOLS, ArithmeticConfig, Operation
from acl_py.kernels.common.elementwise.broadcasting import draw_shapes
from acl_py.kernels.core.cases import Arrays, Cases, Draw
from acl_py.tensor_info import TensorInfo

_ON_INTEGERS = [name for name in typing.get_args(Operation) if name not in LOGICAL]
_BY_KIND = {"b": list(ON_BOOLS), "f": [name for name in _ON_INTEGERS if name not in ON_BITS]}


def _build(draw: Draw) -> ArithmeticConfig:
    dtype, (_, *shapes) = draw.dtype(), draw_shapes(draw, 2)
    lhs, rhs = (TensorInfo(shape, dtype) for shape in shapes)
    operation: Any = draw.choice(_BY_KIND.get(dtype.kind, _ON_INTEGERS))
    return ArithmeticConfig(lhs, rhs, operation=operation)


def _small_rhs(config: ArithmeticConfig, arrays: Arrays, random: np.random.Generator) -> Arrays:
    rhs = arrays["rhs"]
    highest = 8 * rhs.itemsize + 1 if config.operation.endswith("shift") else 3
    small = random.integers(-3, highest + 1, rhs.shape).astype(rhs.dtype)
    return {"rhs": np.where(random.random(rhs.shape) < 0.3, small, rhs)}


CASES = Cases(
    example=ArithmeticConfig(TensorInfo((4, 6), "float32"), TensorInfo((6,), "float32")),
    build=_build,
    data=_small_rhs,
    keeps_nan_bits=lambda config: True,
)
