"""Two properties that hold between calls, and so find a fault that a reference shares.

Each makes a second call from a case, and says what its outputs must begin with.
"""

from typing import NamedTuple

import numpy as np

from acl_py.kernels.core.cases import Arrays
from acl_py.tensor_info import TensorInfo
from acl_py.testing import signature
from acl_py.testing.check.guarded import elements_of
from acl_py.testing.signature import KernelType
from acl_py.validate import Config
from acl_py.window import Window


class RelatedCall(NamedTuple):
    """A dense call, and what the start of each axis of its outputs must hold."""

    config: Config
    arrays: Arrays
    expected: Arrays


def row_alone(
    kind: KernelType, config: Config, arrays: Arrays, results: Arrays, row: tuple[int, int]
) -> RelatedCall:
    """The call that the kernel's `crop` gives for one (axis, index) of the first output."""
    (axis, index), sizes = row, signature.window_shape(config)
    spans = [(index, index + 1, 1) if a == axis else (0, n, 1) for a, n in enumerate(sizes)]
    cropped = kind.crop(signature.dense(config), Window(spans))

    def cut(whole: Arrays) -> Arrays:
        infos = cropped.operands
        return {n: elements_of(each.flatten(), infos[n].region).copy() for n, each in whole.items()}

    return RelatedCall(signature.dense(cropped), cut(arrays), cut(results))


def with_zero_terms(
    kind: KernelType, config: Config, arrays: Arrays, results: Arrays, count: int
) -> RelatedCall | None:
    """The call with `count` more of its `cases.zero_terms`, if it has any and stays small."""
    infos, tails = config.operands, kind.cases.zero_terms(config, arrays)
    for name, tail in tails.items():
        sizes = list(infos[name].sizes)
        sizes[tail.axis] += count
        infos[name] = TensorInfo(sizes, infos[name].dtype)
    if not tails or not signature.affordable(config := signature.dense(config.replace(**infos))):
        return None
    longer = dict(arrays)
    for name in tails.keys() & arrays.keys():
        longer[name] = np.full(infos[name].sizes, tails[name].value, infos[name].dtype)
        longer[name][tuple(map(slice, arrays[name].shape))] = arrays[name]
    return RelatedCall(config, longer, results)
