"""Data for Run: values that a reader can follow, and on which a wrong kernel shows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from acl_py.kernels.core.cases import Arrays
from acl_py.kernels.core.kernel import Kernel
from acl_py.tensor_info import TensorInfo
from acl_py.testing.signature import answer, mismatch, read_of
from acl_py.validate import Config

_FEWEST, _MOST, _EFFORT = 8, 32, 2**16  # draws to choose among, and the elements in all of them


def sample(kind: type[Kernel[Any]], config: Config) -> Arrays:
    """The most telling of several draws, since `cases.data` makes some degenerate on purpose."""
    resolved = config.resolved()
    largest = max(100, *(info.size for info in resolved.operands.values()))

    def drawn(seed: int) -> Arrays:
        random = np.random.default_rng(seed)
        arrays = {name: _plain(info, largest, random) for name, info in resolved.operands.items()}
        arrays |= kind.cases.data(resolved, arrays, random)
        return {name: np.asarray(array) for name, array in read_of(kind, arrays).items()}

    def merit(data: Arrays) -> tuple[int, ...]:
        result = answer(kind, config, data)
        if isinstance(result, Exception):
            return ()
        idle = _untouched(data, result)
        changed = sum(np.unique(each[each != idle[name]]).size for name, each in result.items())
        variety = sum(np.unique(array).size for array in data.values())
        return tells(kind, config, data, result), changed, variety

    return max(map(drawn, range(min(_MOST, max(_FEWEST, _EFFORT // largest)))), key=merit)


def tells(kind: type[Kernel[Any]], config: Config, data: Arrays, results: Arrays) -> bool:
    """Whether a kernel that left an output alone, or cleared one that it does not read, fails."""
    return bool(mismatch(kind, config.resolved(), data, _untouched(data, results), results))


def _untouched(data: Arrays, results: Arrays) -> Arrays:
    return {name: data.get(name, np.zeros_like(each)) for name, each in results.items()}


def _plain(info: TensorInfo, count: int, random: np.random.Generator) -> NDArray[Any]:
    """Some of the first `count` positive integers, or eighths: all different, if the dtype can."""
    numbers, dtype = random.choice(count, info.sizes, replace=False), info.dtype
    if dtype.kind == "b":
        return np.asarray(numbers % 2, dtype)
    if dtype.kind == "f":
        return np.asarray((numbers % 2 ** np.finfo(dtype).nmant + 1) / 8, dtype)
    return np.asarray(numbers % min(count, np.iinfo(dtype).max) + 1, dtype)
