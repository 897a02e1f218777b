"""Arithmetic: sums, products, quotients and logic between broadcast tensors."""

from __future__ import annotations

import typing
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from acl_py.kernels import Cases, Draw, Job, Kernel, element, entry_points
from acl_py.kernels.arithmetic.config import LOGICAL, ON_BOOLS, ArithmeticConfig, Operation
from acl_py.kernels.arithmetic.reference import reference
from acl_py.kernels.cases import Arrays
from acl_py.kernels.elementwise import Elementwise
from acl_py.kernels.elementwise.declaring import draw_shapes
from acl_py.kernels.job import Macros
from acl_py.tensor_info import TensorInfo
from acl_py.window import Window

if TYPE_CHECKING:
    from pyopencl import CommandQueue, Event

    from acl_py.runtime.tensor import Tensor

_AS_LOGIC = {"add": "or", "multiply": "and"}
_ON_NUMBERS = [name for name in typing.get_args(Operation) if name not in LOGICAL]


def _macros(job: Job[ArithmeticConfig]) -> Macros:
    dtype, operation = job.config.lhs.dtype, job.config.operation
    name = _AS_LOGIC.get(operation, operation) if dtype.kind == "b" else operation
    signless = dtype.kind != "f" and operation in ("add", "subtract", "multiply")
    return element(dtype, bits_only=signless) | {
        "OPERATION": name.upper(),
        "FLOAT64": job.device.float64,
    }


def _build(draw: Draw) -> ArithmeticConfig:
    dtype, (_, *shapes) = draw.dtype(), draw_shapes(draw, 2)
    lhs, rhs = (TensorInfo(shape, dtype) for shape in shapes)
    operation: Any = draw.choice(ON_BOOLS if dtype.kind == "b" else _ON_NUMBERS)
    return ArithmeticConfig(lhs, rhs, operation=operation)


def _small_divisors(
    config: ArithmeticConfig, arrays: Arrays, random: np.random.Generator
) -> Arrays:
    rhs = arrays["rhs"]
    small = random.integers(-3, 4, rhs.shape).astype(rhs.dtype)
    return {"rhs": np.where(random.random(rhs.shape) < 0.3, small, rhs)}


class ArithmeticKernel(Kernel[ArithmeticConfig]):
    """`dst = lhs + rhs`, or another operation, in one dtype and with NumPy's broadcasting.

    Integers wrap, and a division or remainder by zero is 0. Floats are correctly rounded.

    Attributes of `validate` and `configure`:
        operation: "add", "subtract", "multiply", "divide" (which truncates integers),
            "floor_divide", "remainder" (with the sign of rhs), "fmod" (with that of lhs), or on
            bools "and" and "or".
    """

    validate, configure = entry_points(ArithmeticConfig)
    reference = staticmethod(reference)
    variants = Elementwise(
        Path(__file__).with_name("operations.cl"), _macros, ("lhs", "rhs")
    ).variants()
    cases = Cases(
        example=ArithmeticConfig(TensorInfo((4, 6), "float32"), TensorInfo((6,), "float32")),
        build=_build,
        data=_small_divisors,
    )

    def run_op(  # type: ignore[override]
        self,
        lhs: Tensor,
        rhs: Tensor,
        dst: Tensor,
        *,
        window: Window | None = None,
        queue: CommandQueue | None = None,
        wait_for: Iterable[Event] | None = None,
    ) -> Event:
        return self._dispatcher.run((lhs, rhs, dst), window, queue, wait_for)
