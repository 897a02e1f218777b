"""Reading arguments as NumPy's indexing functions do. Importing this loads OpenCL."""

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


def flattened(call: Call, operand: Tensor | NDArray[Any]) -> Tensor | NDArray[Any]:
    """The elements in row-major order, for `axis=None`. It copies only where it must."""
    if not isinstance(operand, Tensor):
        return operand.reshape(-1)
    if operand.info.strides != TensorInfo(operand.shape, operand.dtype).strides:
        operand = call.copy(operand)
    info = operand.info
    return operand._view(TensorInfo((info.size,), info.dtype, offset=info.region.start))
