"""Quantisation, as ONNX defines it."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from acl_py.dtypes import DType, as_dtype
from acl_py.functions._support.call import Array, Call, DeviceLike, Run, infos_of
from acl_py.functions._support.function import function
from acl_py.functions._support.promotion import WEAK
from acl_py.functions._support.quantized import check_scales
from acl_py.functions._support.views import dense
from acl_py.kernels import Kernel
from acl_py.kernels.copy import CopyKernel
from acl_py.kernels.quantize import DequantizeKernel, QuantizeKernel

_UNTYPED = (*WEAK, list, tuple)


@function
def quantize(
    src: Any,
    scale: Any,
    zero_point: Any = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    dtype: DTypeLike | None = None,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """`rint(src / scale) + zero_point`, saturated to 8 or 16 bits. See `QuantizeKernel`.

    Args:
        scale: One, or one for each position or block along `axis`. An array is promoted with src,
            and Python's numbers are float32 unless src is float64. One that is zero or not finite
            is refused, unless it is on a device.
        zero_point: One, or as many.
        dtype: By default `out`'s, else that of `zero_point`, else uint8.
    """
    call = Call(device, out)
    source, steps, zeros = call.read(src), _read(call, scale), _read(call, zero_point)
    if hasattr(steps, "dtype") and source.dtype.kind == "f":
        source = call.cast(source, np.result_type(as_dtype(source.dtype), as_dtype(steps.dtype)))
    source = call.cast(source, _holding(steps, source.dtype))
    wanted = _dtype(call, dtype, zeros, "uint8")
    how = {"axis": axis, "block_size": block_size, "out_dtype": wanted.name}
    inputs, how = _arguments(call, QuantizeKernel, source, steps, zeros, source.dtype, wanted, how)
    return call.finish(QuantizeKernel, *inputs, **how)


@function
def dequantize(
    src: Any,
    scale: Any,
    zero_point: Any = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    dtype: DTypeLike | None = None,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """`(src - zero_point) * scale`, with the arguments of `quantize`. See `DequantizeKernel`.

    Args:
        dtype: By default `out`'s, else that of `scale`, else float32. The product is taken in
            float32, unless this is float64.
    """
    call = Call(device, out)
    source, steps, zeros = call.read(src), _read(call, scale), _read(call, zero_point)
    wanted = _dtype(call, dtype, steps, "float32")
    real = _holding(steps, wanted)
    how = {"axis": axis, "block_size": block_size, "out_dtype": real.name}
    inputs, how = _arguments(call, DequantizeKernel, source, steps, zeros, real, source.dtype, how)
    if real == wanted:
        return call.finish(DequantizeKernel, *inputs, **how)
    result = call.output(dense(source.shape, wanted))
    wide = call.compute(DequantizeKernel, *inputs, **how)
    return Run(call, call.kernel(CopyKernel, wide.info, result.info), [wide, result])


def _read(call: Call, value: Any) -> Any:
    """Python's numbers and lists stay as they are, to take their dtype later."""
    return value if value is None or type(value) in _UNTYPED else call.read(value)


def _dtype(call: Call, named: DTypeLike | None, like: Any, default: str) -> DType:
    options = (named, call.out_dtype, getattr(like, "dtype", None), default)
    return as_dtype(next(each for each in options if each is not None))


def _holding(scale: Any, real: DType) -> DType:
    """The dtype of a kernel's floats. Its `scales` have that too, and float16 would round them."""
    if scale is None or type(scale) in WEAK or real.kind != "f" or real.itemsize > 2:
        return real
    return real if getattr(scale, "dtype", None) == np.float16 else as_dtype("float32")


def _arguments(
    call: Call,
    kind: type[Kernel[Any]],
    source: Array,
    scale: Any,
    zeros: Any,
    real: DType,
    quantized: DType,
    how: dict[str, Any],
) -> tuple[list[Array | None], dict[str, Any]]:
    """The kernel's inputs and attributes."""
    zero_point = None if zeros is None else call.read(zeros, as_dtype(quantized))
    if scale is None or type(scale) in WEAK:
        return [source, None, zero_point], how | {"scale": scale}
    scales = call.read(scale)
    with np.errstate(over="ignore"):
        inputs = [source, call.cast(scales, real) if real.kind == "f" else scales, zero_point]
    check_scales(call, call.kernel(kind, *infos_of(inputs), **how).config, scales, real)
    return inputs, how
