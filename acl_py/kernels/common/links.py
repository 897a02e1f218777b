"""The host half of links.cl, for a config that has `links`, `numbers` and an `epilogue`.

Each link is three integers: an operation, and the two values that it takes.
"""

from typing import Any

import numpy as np

from acl_py.kernels.common.epilogue import epilogue_argument, epilogue_macros
from acl_py.kernels.core.job import Macros

MAX_NUMBERS, MAX_LINKS = 6, 8
OPERATIONS = (
    *("none", "add", "subtract", "multiply", "divide", "power", "minimum", "maximum", "negative"),
    *("reciprocal", "sqrt", "exp", "log", "tanh", "erf", "activate", "unless_nan"),
)


def link_macros(config: Any) -> Macros:
    macros: dict[str, int | str] = {"LINKS": len(config.links) // 3, "NUMBERS": MAX_NUMBERS}
    for at in range(MAX_LINKS):
        operation, x, y = config.links[3 * at : 3 * at + 3] or (0, 0, 0)
        macros |= {f"LINK_{at}": f"link_{OPERATIONS[operation]}", f"X_{at}": x, f"Y_{at}": y}
    return {**macros, **epilogue_macros(config.epilogue)}


def link_parameters(config: Any) -> np.generic:
    dtype = config.dst.dtype
    numbers = np.zeros(MAX_NUMBERS, np.promote_types(dtype, np.float32))
    numbers[: len(config.numbers)] = config.numbers
    return np.void(epilogue_argument(config.epilogue, dtype).tobytes() + numbers.tobytes())
