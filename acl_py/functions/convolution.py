"""Convolutions, with the names and arguments of `torch.nn.functional`."""

from collections.abc import Callable, Sequence
from typing import Any

from acl_py.functions._support.call import Call, DeviceLike, Run
from acl_py.functions._support.function import function
from acl_py.functions._support.padding import Ints, Padding
from acl_py.functions._support.promotion import promoted
from acl_py.functions._support.quantized import check_scales, quantized_operands
from acl_py.functions._support.spatial import finish_spatial, named
from acl_py.kernels.common.epilogue import Epilogue
from acl_py.kernels.convolution import ConvolutionKernel, QuantizedConvolutionKernel
from acl_py.kernels.transposed_convolution import TransposedConvolutionKernel


def _convolution(axes: int) -> Callable[..., Any]:
    def conv(
        input: Any,
        weight: Any,
        bias: Any = None,
        stride: Ints = 1,
        padding: Padding = 0,
        dilation: Ints = 1,
        groups: int = 1,
        *,
        epilogue: Epilogue | None = None,
        out: Any = None,
        device: DeviceLike = None,
    ) -> Run:
        """`epilogue(conv(input, weight) + bias)`, in their common dtype. See `ConvolutionKernel`.

        Args:
            input: (N, C, *spatial), or without N.
            weight: (out_channels, C / groups, *window).
            stride: One integer, or one for each spatial axis, as `dilation` is.
            padding: One integer, or for each axis an integer or a (before, after) pair, or "same"
                or "valid".
        """
        call = Call(device, out)
        operands = promoted(call, (input, weight) if bias is None else (input, weight, bias))
        how = {"stride": stride, "dilation": dilation, "groups": groups, "epilogue": epilogue}
        window = operands[1].shape[2:]
        return finish_spatial(call, ConvolutionKernel, axes, operands, window, padding, how)

    return named(conv, axes)


def _transposed_convolution(axes: int) -> Callable[..., Any]:
    def conv_transpose(
        input: Any,
        weight: Any,
        bias: Any = None,
        stride: Ints = 1,
        padding: int | Sequence[Ints] = 0,
        output_padding: Ints = 0,
        groups: int = 1,
        dilation: Ints = 1,
        *,
        epilogue: Epilogue | None = None,
        out: Any = None,
        device: DeviceLike = None,
    ) -> Run:
        """A transposed convolution, with arguments like `conv2d`'s. See its kernel.

        Args:
            weight: (C, out_channels / groups, *window).
            padding: What is trimmed from the result, once `output_padding` is added to its end.
        """
        if isinstance(padding, str):
            raise ValueError(f"a transposed convolution takes no padding by name, got {padding!r}")
        call = Call(device, out)
        operands = promoted(call, (input, weight) if bias is None else (input, weight, bias))
        how = {"stride": stride, "dilation": dilation, "groups": groups, "epilogue": epilogue}
        how["output_padding"] = output_padding
        kind, window = TransposedConvolutionKernel, operands[1].shape[2:]
        return finish_spatial(call, kind, axes, operands, window, padding, how)

    return named(conv_transpose, axes)


conv1d, conv2d, conv3d = map(_convolution, (1, 2, 3))
conv_transpose1d, conv_transpose2d, conv_transpose3d = map(_transposed_convolution, (1, 2, 3))


@function
def quantized_conv(
    input: Any,
    weight: Any,
    bias: Any = None,
    stride: Ints = 1,
    padding: Padding = 0,
    dilation: Ints = 1,
    groups: int = 1,
    *,
    input_zero: Any = None,
    weight_zero: Any = None,
    scale: Any = None,
    dst_zero: Any = None,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """A convolution of 8-bit integers over weight's spatial axes. See `QuantizedConvolutionKernel`.

    Its arguments are like those of `conv2d` and `quantized_matmul`.
    """
    call = Call(device, out)
    given = input, weight, bias, input_zero, weight_zero
    operands: list[Any] = quantized_operands(call, *given, scale=scale, dst_zero=dst_zero)
    window = operands[1].shape[2:]
    axes = min(max(len(window), 1), 3)
    how = {"stride": stride, "dilation": dilation, "groups": groups}
    run = finish_spatial(call, QuantizedConvolutionKernel, axes, operands, window, padding, how)
    check_scales(call, run.kernel.config, scale, "float32")
    return run
