"""Arithmetic: sums, products, powers, extremes and logic between broadcast tensors."""

from pathlib import Path

from acl_py.kernels.arithmetic.cases import CASES
from acl_py.kernels.arithmetic.config import BITWISE, ON_BOOLS, ArithmeticConfig
from acl_py.kernels.arithmetic.reference import reference
from acl_py.kernels.common.elementwise import Elementwise
from acl_py.kernels.core.job import Job, Macros, element
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points

_SIGNLESS = ("add", "subtract", "multiply", "left_shift", *BITWISE)


def _macros(job: Job[ArithmeticConfig]) -> Macros:
    dtype, operation = job.config.lhs.dtype, job.config.operation
    name = ON_BOOLS[operation] if dtype.kind == "b" else operation
    signless = dtype.kind != "f" and operation in _SIGNLESS
    return element(dtype, bits_only=signless) | {"OPERATION": name.upper(), "IN_PLACE": 1}


class ArithmeticKernel(Kernel[ArithmeticConfig]):
    """`dst = lhs + rhs`, or another operation, in one dtype and with NumPy's broadcasting.

    Integers wrap, and a division or remainder by zero is 0. A negative power of an integer is
    truncated, so it is 0 unless the base is 1 or -1. A shift by a negative count, or by the
    dtype's width or more, shifts every bit out.

    Floats are correctly rounded, except that a power is within 4 ulp, with the special values of
    C's `pow`, and `x ** 2` is `x * x`. Every NaN in dst is the positive quiet one with no payload.
    "minimum" and "maximum" propagate NaN, and put -0 below +0. dst may be lhs or rhs itself.

    Attributes of `validate` and `configure`:
        operation: "add", "subtract", "multiply", "divide" (which truncates integers),
            "floor_divide", "remainder" (with the sign of rhs), "fmod" (with that of lhs), "power",
            "minimum", "maximum" or "prelu" (`lhs * rhs` where `lhs < 0`, and otherwise lhs). On
            integers also "bitwise_and", "bitwise_or", "bitwise_xor", "left_shift" and
            "right_shift" (which copies the sign). On bools "and", "or" and "xor".
    """

    validate, configure = entry_points(ArithmeticConfig)
    reference = staticmethod(reference)
    variants = Elementwise(
        Path(__file__).with_name("operations.cl"), _macros, ("lhs", "rhs")
    ).variants()
    cases = CASES
