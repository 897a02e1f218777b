"""Reading arguments as NumPy's indexing functions do. Importing this loads OpenCL."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acl_py.functions.call import Call
from acl_py.runtime.tensor import Tensor
from acl_py.tensor_info import TensorInfo


def index_operand(call: Call, indices: Any) -> Tensor | NDArray[Any]:
    """`call.operand`, except that an empty list holds integers."""
    operand = call.operand(indices)
    if isinstance(indices, list | tuple) and 0 in operand.shape:
        return np.empty(operand.shape, np.int64)
    return operand


def flattened(call: Call, operand: Tensor | NDArray[Any], rank: int = 1) -> Tensor | NDArray[Any]:
    """Every element along the last of `rank` axes, for `axis=None`. A view if it can be."""
    shape = (*[1] * (rank - 1), math.prod(operand.shape))
    if not isinstance(operand, Tensor):
        return operand.reshape(shape)
    if operand.info.strides != TensorInfo(operand.shape, operand.dtype).strides:
        operand = call.copy(operand)
    return operand._view(TensorInfo(shape, operand.dtype, offset=operand.info.region.start))
