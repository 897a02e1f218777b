"""Linear algebra."""

from typing import Any

from acl_py.functions._support.call import Call, DeviceLike, Run
from acl_py.functions._support.function import function
from acl_py.functions._support.promotion import promoted
from acl_py.functions._support.quantized import check_scales, quantized_operands
from acl_py.kernels.common.epilogue import Epilogue
from acl_py.kernels.matmul import MatMulKernel, QuantizedMatMulKernel


@function
def matmul(
    lhs: Any,
    rhs: Any,
    *,
    bias: Any = None,
    epilogue: Epilogue | None = None,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """`epilogue(lhs @ rhs + bias)`, in the arguments' common dtype. See `MatMulKernel`."""
    call = Call(device, out)
    operands = promoted(call, (lhs, rhs) if bias is None else (lhs, rhs, bias))
    return call.finish(MatMulKernel, *operands, epilogue=epilogue)


@function
def quantized_matmul(
    lhs: Any,
    rhs: Any,
    *,
    bias: Any = None,
    lhs_zero: Any = None,
    rhs_zero: Any = None,
    scale: Any = None,
    dst_zero: Any = None,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """`(lhs - lhs_zero) @ (rhs - rhs_zero) + bias` of 8-bit integers. See `QuantizedMatMulKernel`.

    Args:
        scale: Requantises the int32 result. One that is zero or not finite is refused, unless it
            is on a device.
    """
    call = Call(device, out)
    given = lhs, rhs, bias, lhs_zero, rhs_zero
    operands = quantized_operands(call, *given, scale=scale, dst_zero=dst_zero)
    run = call.finish(QuantizedMatMulKernel, *operands)
    check_scales(call, run.kernel.config, scale, "float32")
    return run
