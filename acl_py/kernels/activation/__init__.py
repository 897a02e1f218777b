"""Activation: relu, gelu and their kin, for each element."""

import typing
from pathlib import Path

import numpy as np

from acl_py.dtypes import FLOATS, INTEGERS
from acl_py.kernels.activation.config import ON_INTEGERS, ActivationConfig
from acl_py.kernels.activation.reference import reference
from acl_py.kernels.common.activations import Activation
from acl_py.kernels.common.elementwise import Elementwise
from acl_py.kernels.common.elementwise.broadcasting import draw_shapes
from acl_py.kernels.common.elementwise.values import across_binades
from acl_py.kernels.common.epilogue import (
    Epilogue,
    draw_parameters,
    epilogue_argument,
    epilogue_macros,
)
from acl_py.kernels.core.cases import Cases, Draw
from acl_py.kernels.core.job import Job, Macros, element
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.tensor_info import TensorInfo


def _macros(job: Job[ActivationConfig]) -> Macros:
    dtype = job.config.src.dtype
    epilogue = Epilogue(job.config.activation) if dtype.kind == "f" else None
    return element(dtype) | dict(epilogue_macros(epilogue))


def _parameters(config: ActivationConfig) -> np.generic:
    dtype = config.src.dtype
    if dtype.kind == "f":
        return epilogue_argument(Epilogue(config.activation, config.alpha, config.beta), dtype)
    low, high = (0, None) if config.activation == "relu" else (config.alpha, config.beta)
    limits = np.iinfo(dtype)
    bounds = (limits.min if low is None else low, limits.max if high is None else high)
    ordered = [int(bound) - limits.min for bound in bounds]
    return np.void(np.array(ordered, f"u{max(4, dtype.itemsize)}").tobytes())


def _build(draw: Draw) -> ActivationConfig:
    dtype = draw.dtype((*FLOATS, *INTEGERS))
    src = TensorInfo(draw_shapes(draw, 0)[0], dtype)
    if dtype.kind == "f":
        activation, (alpha, beta) = draw.choice(typing.get_args(Activation)), draw_parameters(draw)
    else:
        bounds = (None, 0, 2, 127, -1 if dtype.kind == "i" else 255)
        activation, alpha, beta = draw.choice(ON_INTEGERS), draw.choice(bounds), draw.choice(bounds)
    return ActivationConfig(src, activation=activation, alpha=alpha, beta=beta)


class ActivationKernel(Kernel[ActivationConfig]):
    """`dst = relu(src)`, or another activation.

    | activation | Gives | By default |
    |---|---|---|
    | "relu" | `max(x, 0)` | |
    | "clip" | `min(max(x, alpha), beta)` | no bounds |
    | "leaky_relu" | `alpha * x` below 0, else `x` | alpha is 0.01 |
    | "hardsigmoid" | `min(max(alpha * x + beta, 0), 1)`, not fused | alpha is 1/6, and beta 1/2 |
    | "hardswish" | `x * (min(x + 3, 6) * (1/6))` above -3, else -0 | |
    | "elu" | `alpha * expm1(x)` below 0, else `x` | alpha is 1 |
    | "sigmoid" | `1 / (1 + exp(-x))` | |
    | "silu" | `x * sigmoid(x)` | |
    | "softplus" | `log(1 + exp(x))` | |
    | "gelu" | `x * (1 + erf(x / sqrt(2))) / 2` | |
    | "gelu_tanh" | `x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x**3))) / 2` | |

    The last five are within 4 ulp of their formulas, in the tails too, and give their limits at the
    infinities. Min and max propagate NaN, and put -0 below +0. float16 is computed as float32 and
    rounded once. "relu" and "clip" also take integers. An `Epilogue` gives the same bits.

    Attributes of `validate` and `configure`:
        activation: One of those above.
        alpha: Like `beta`, it is ignored where the formula lacks it. Both are rounded to float32
            for float16 and float32. New values compile nothing.
    """

    validate, configure = entry_points(ActivationConfig)
    reference = staticmethod(reference)
    variants = Elementwise(
        Path(__file__).with_name("activation.cl"), _macros, ("src",), _parameters
    ).variants()
    cases = Cases(
        example=ActivationConfig(TensorInfo((4, 6), "float32")),
        build=_build,
        data=across_binades,
        keeps_nan_bits=lambda config: True,
    )
