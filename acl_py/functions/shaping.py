"""Reading arguments as NumPy's indexing functions do. Importing this loads OpenCL."""

import functools
import math
from typing import Any

import numpy as np

from acl_py.functions.call import KEPT, Array, Call, dense
from acl_py.runtime.tensor import Tensor
from acl_py.tensor_info import TensorInfo


def index_operand(call: Call, indices: Any) -> Array:
    """`call.operand`, except that an empty list holds integers."""
    operand = call.operand(indices)
    if isinstance(indices, (list, tuple)) and 0 in operand.shape:
        return np.empty(operand.shape, np.int64)
    return operand


def flattened(call: Call, operand: Array, rank: int = 1) -> Array:
    """Every element along the last of `rank` axes, for `axis=None`. A view if it can be."""
    shape = (*[1] * (rank - 1), math.prod(operand.shape))
    if not isinstance(operand, Tensor):
        return operand.reshape(shape)
    if (info := _reshaped(operand.info, shape)) is None:
        return call.copy(operand)._view(dense(shape, operand.dtype))
    return operand._view(info)


@functools.lru_cache(maxsize=KEPT)
def _reshaped(info: TensorInfo, shape: tuple[int, ...]) -> TensorInfo | None:
    if info.strides != dense(info.sizes, info.dtype).strides:
        return None
    return TensorInfo(shape, info.dtype, offset=info.region.start)
