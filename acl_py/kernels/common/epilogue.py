"""`Epilogue`: an elementwise step that a kernel applies to each result before it stores it."""

from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from acl_py.dtypes import FLOATS, DType
from acl_py.kernels.common.activations import DEFAULTS, DEFINITIONS, NEED_MATH, Activation
from acl_py.kernels.common.exact import one_nan, widened
from acl_py.kernels.common.references import require
from acl_py.kernels.core.cases import Draw
from acl_py.kernels.core.job import Macros
from acl_py.validate import Attribute, Rule, function
from acl_py.validate.terms import Term


@attrs.frozen
class Epilogue:
    """An activation of a kernel's rounded result. It gives the bits that a second pass would.

    Its fields are the attributes of `ActivationKernel`, and mean the same.
    """

    activation: Activation
    alpha: float | None = None
    beta: float | None = None


@function
def _needs_math(epilogue: object) -> bool:
    return isinstance(epilogue, Epilogue) and epilogue.activation in NEED_MATH


EPILOGUE_NEEDS_MATH = _needs_math(Attribute("epilogue"))  # for `arithmetic_rules(math=...)`


def epilogue_rule(op: str, dtype: Term) -> Rule:
    given = Attribute("epilogue") != None  # noqa: E711 - this builds a term
    why = "an epilogue applies only to floats"
    return Rule(f"{op}.epilogue-dtype", given.implies(dtype.isin(FLOATS)), why=why)


def epilogue_macros(epilogue: Epilogue | None) -> Macros:
    """The macros of epilogue.cl."""
    return {"ACTIVATION": epilogue.activation.upper() if epilogue else "IDENTITY"}


def epilogue_argument(epilogue: Epilogue | None, dtype: DType) -> np.generic:
    """The struct of epilogue.cl. Its numbers are arguments, so that new ones compile nothing."""
    numbers = _parameters(epilogue or Epilogue("relu"), np.dtype(f"f{max(4, dtype.itemsize)}"))
    return np.void(numbers.tobytes())


def draw_parameters(draw: Draw) -> tuple[float | None, float | None]:
    alpha = draw.choice((None, 0.0, -0.0, 0.1, -1.5, -np.inf, np.nan))
    return alpha, draw.choice((None, 6.0, 0.0, -0.0, 0.7, np.inf))


def draw_epilogue(draw: Draw, dtype: DType) -> Epilogue | None:
    """Few of the activations, since each is another program and ActivationKernel tries them all."""
    options: tuple[Activation | None, ...] = (None, "relu", "clip", "gelu")
    activation = draw.choice(options if dtype.kind == "f" else (None,))
    return activation and Epilogue(activation, *draw_parameters(draw))


def apply_epilogue(epilogue: Epilogue | None, result: NDArray[Any]) -> NDArray[Any]:
    """The reference of epilogue.cl: what is stored for a result that is rounded to its dtype."""
    if epilogue is not None:
        require(isinstance(epilogue, Epilogue), f"{epilogue!r} is not an Epilogue")
        require(epilogue.activation in list(DEFINITIONS), f"unknown {epilogue}")
        require(result.dtype.kind == "f", f"{epilogue.activation} of {result.dtype}")
        with np.errstate(all="ignore"):
            x = widened(result)
            activated = DEFINITIONS[epilogue.activation](x, *_parameters(epilogue, x.dtype))
            result = activated.astype(result.dtype)
    return np.asarray(one_nan(result), order="C")


def _parameters(epilogue: Epilogue, dtype: DType) -> NDArray[Any]:
    given = epilogue.alpha, epilogue.beta
    defaults = DEFAULTS.get(epilogue.activation, (0.0, 0.0))
    numbers = [b if a is None else a for a, b in zip(given, defaults, strict=True)]
    is_real = all(isinstance(n, int | float | np.number) and type(n) is not bool for n in numbers)
    require(is_real, f"the numbers of {epilogue} must be floats")
    with np.errstate(over="ignore"):
        return np.array(numbers, dtype)
