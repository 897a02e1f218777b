"""Unary: a function of each element, with the same bits on every device."""

from pathlib import Path

from acl_py.kernels.common.elementwise import Elementwise
from acl_py.kernels.common.elementwise.broadcasting import draw_shapes
from acl_py.kernels.common.elementwise.values import across_binades
from acl_py.kernels.core.cases import Cases, Draw
from acl_py.kernels.core.job import Job, Macros, element
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.unary.config import (
    NEED_FLOATS,
    NEED_NUMBERS,
    OPERATIONS,
    PREDICATES,
    ROUNDINGS,
    UnaryConfig,
)
from acl_py.kernels.unary.reference import reference
from acl_py.tensor_info import TensorInfo


def _macros(job: Job[UnaryConfig]) -> Macros:
    """Operations and dtypes that compute the same bits share a program."""
    dtype, operation = job.config.src.dtype, job.config.operation
    name = operation.upper()
    if dtype.kind == "f":
        return element(dtype) | {"OPERATION": name}
    if operation in PREDICATES:
        name = "ISNAN"
    elif dtype.kind == "b":
        name = "IS_ZERO" if operation == "invert" else "IS_NOT_ZERO"
    elif operation in ROUNDINGS:
        name = "KEEP"
    return element(dtype, bits_only=name not in ("ABS", "SIGN", "RECIPROCAL")) | {"OPERATION": name}


def _build(draw: Draw) -> UnaryConfig:
    dtype = draw.dtype()
    barred = {"f": ("invert",), "b": NEED_FLOATS + NEED_NUMBERS}.get(dtype.kind, NEED_FLOATS)
    operation = draw.choice([name for name in OPERATIONS if name not in barred])
    return UnaryConfig(TensorInfo(draw_shapes(draw, 0)[0], dtype), operation=operation)


class UnaryKernel(Kernel[UnaryConfig]):
    """`dst = abs(src)`, or another function of each element.

    | operation | Takes | Is |
    |---|---|---|
    | "abs", "floor", "ceil", "rint" | any dtype | exact; "rint" rounds ties to even |
    | "isnan", "isinf" | any dtype | a bool |
    | "negative", "sign" | numbers | exact; the sign of -0 is +0 |
    | "invert" | integers and bools | `~src` |
    | "reciprocal" | numbers | correctly rounded; for integers truncated, and 0 at 0 |
    | "sqrt" | floats | correctly rounded |
    | "rsqrt" | floats | `1 / sqrt(src)`, rounded twice |
    | "exp", "expm1", "log", "log1p" | floats | within 2 ulp |
    | "sin", "cos", "arctan", "tanh", "erf" | floats | within 2 ulp |

    The last two rows are our own polynomials, so no bit depends on the driver. The bound holds
    for every input, and special values are those of C. float16 is computed as float32 and rounded
    once. Integers wrap.

    Attributes of `validate` and `configure`:
        operation: One of those above.
    """

    validate, configure = entry_points(UnaryConfig)
    reference = staticmethod(reference)
    variants = Elementwise(Path(__file__).with_name("unary.cl"), _macros, ("src",)).variants()
    cases = Cases(
        example=UnaryConfig(TensorInfo((4, 6), "float32")),
        build=_build,
        data=across_binades,
        keeps_nan_bits=lambda config: True,
    )
