"""Running a kernel whose dst is inferred, for a one-call function. Importing this loads OpenCL."""

from typing import Any

from numpy.typing import NDArray

from acl_py.functions.call import Call, info_of
from acl_py.kernels import Kernel
from acl_py.runtime.tensor import Tensor


def run(
    call: Call, kind: type[Kernel[Any]], *inputs: Tensor | NDArray[Any], **attributes: object
) -> Any:
    """What the function returns. An input that overlaps `out` is copied first."""
    kernel = call.kernel(kind, *map(info_of, inputs), **attributes)
    result = call.target(kernel.config.dst) or Tensor.empty(kernel.config.dst, device=call.device)
    kernel.run_op(*[call.upload(operand, apart_from=result) for operand in inputs], result)
    return call.deliver(result)
