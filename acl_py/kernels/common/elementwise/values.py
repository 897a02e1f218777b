"""Values for the fuzzer, for functions that take another path in each part of their range."""

from typing import Any

import numpy as np

from acl_py.kernels.core.cases import Arrays


def across_binades(config: Any, arrays: Arrays, random: np.random.Generator) -> Arrays:
    """Floats of src, with some scaled by powers of two: a few far, and more to where exp ends."""
    src = arrays["src"]
    if src.dtype.kind != "f":
        return {}
    powers = random.integers(-4, 11, src.shape) * random.choice([0, 1, 1, 1, 12], src.shape)
    with np.errstate(all="ignore"):
        return {"src": np.where(np.isfinite(src), np.ldexp(src, powers), src)}
