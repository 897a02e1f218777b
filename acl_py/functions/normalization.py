"""Softmax and the normalisations, with the arguments of `torch.nn.functional`.

The tensors of a call are promoted to their common dtype, which must be a float.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from acl_py.dtypes import as_dtype
from acl_py.functions._support.call import Array, Call, DeviceLike, Run
from acl_py.functions._support.function import function
from acl_py.functions._support.padding import is_sequence
from acl_py.functions._support.promotion import promoted
from acl_py.kernels.batch_norm import BatchNormKernel
from acl_py.kernels.local_response_norm import LocalResponseNormKernel
from acl_py.kernels.normalization import NormalizationKernel
from acl_py.kernels.softmax import SoftmaxKernel


@function
def softmax(
    input: Any,
    dim: int = -1,
    *,
    dtype: DTypeLike | None = None,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """`exp(input) / sum(exp(input))` along `dim`. See `SoftmaxKernel`.

    Args:
        dtype: input is cast to this first.
    """
    return _softmax(Call(device, out), input, dim, dtype, log=False)


@function
def log_softmax(
    input: Any,
    dim: int = -1,
    *,
    dtype: DTypeLike | None = None,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """The logarithm of `softmax`, which stays accurate where that rounds to 0."""
    return _softmax(Call(device, out), input, dim, dtype, log=True)


@function
def layer_norm(
    input: Any,
    normalized_shape: int | Sequence[int],
    weight: Any = None,
    bias: Any = None,
    eps: float = 1e-5,
    *,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """`(input - mean) / sqrt(variance + eps) * weight + bias`. See `NormalizationKernel`.

    Args:
        normalized_shape: The last sizes of input. The statistics are taken along those axes.
    """
    call = Call(device, out)
    operands = _operands(call, input, weight, bias)
    axes = _last_axes(operands[0], normalized_shape)
    return call.finish(NormalizationKernel, *operands, operation="layer", axes=axes, epsilon=eps)


@function
def rms_norm(
    input: Any,
    normalized_shape: int | Sequence[int],
    weight: Any = None,
    eps: float | None = None,
    *,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """`input / sqrt(mean(input ** 2) + eps) * weight`. See `layer_norm`.

    Args:
        eps: By default the machine epsilon of float32, or of float64 if that is the dtype.
    """
    call = Call(device, out)
    operands = _operands(call, input, weight)
    axes = _last_axes(operands[0], normalized_shape)
    if eps is None:
        eps = 2.0**-52 if operands[0].dtype == np.float64 else 2.0**-23
    return call.finish(NormalizationKernel, *operands, operation="rms", axes=axes, epsilon=eps)


@function
def group_norm(
    input: Any,
    num_groups: int,
    weight: Any = None,
    bias: Any = None,
    eps: float = 1e-5,
    *,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """`layer_norm` of each group of channels in (batch, channels, ...).

    `weight` and `bias` have a value for each channel.
    """
    call = Call(device, out)
    attributes = {"operation": "group", "groups": num_groups, "epsilon": eps}
    return call.finish(NormalizationKernel, *_operands(call, input, weight, bias), **attributes)


@function
def instance_norm(
    input: Any,
    running_mean: Any = None,
    running_var: Any = None,
    weight: Any = None,
    bias: Any = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
    *,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """`group_norm` with a group for each channel, or without `use_input_stats`, `batch_norm`.

    Running statistics are never updated, so `momentum` has no effect.
    """
    call = Call(device, out)
    if not use_input_stats:
        return _by_running_statistics(call, input, running_mean, running_var, weight, bias, eps)
    if running_mean is not None or running_var is not None:
        raise ValueError(
            "running_mean and running_var cannot be updated: leave them out, or normalise by them "
            "with use_input_stats=False"
        )
    operands = _operands(call, input, weight, bias)
    return call.finish(NormalizationKernel, *operands, operation="instance", epsilon=eps)


@function
def batch_norm(
    input: Any,
    running_mean: Any,
    running_var: Any,
    weight: Any = None,
    bias: Any = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
    *,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """Normalise each channel by the statistics given. See `BatchNormKernel`.

    It is for inference, so `training` must be False and `momentum` has no effect.
    """
    if training:
        raise ValueError("batch_norm is for inference only: pass training=False")
    call = Call(device, out)
    return _by_running_statistics(call, input, running_mean, running_var, weight, bias, eps)


@function
def normalize(
    input: Any,
    p: float = 2.0,
    dim: int | tuple[int, ...] = 1,
    eps: float = 1e-12,
    *,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """`input / max(norm, eps)`, for the 1-norm or 2-norm along `dim`. See `NormalizationKernel`."""
    if not isinstance(p, int | float | np.number) or p not in (1, 2):
        raise ValueError(f"p must be 1 or 2, got {p!r}")
    call = Call(device, out)
    axes = _as_tuple(dim)
    attributes = {"operation": "l1" if p == 1 else "l2", "axes": axes, "epsilon": eps}
    return call.finish(NormalizationKernel, call.read(input), **attributes)


@function
def local_response_norm(
    input: Any,
    size: int,
    alpha: float = 1e-4,
    beta: float = 0.75,
    k: float = 1.0,
    *,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """`input / (k + alpha / size * s) ** beta`, where `s` sums the squares of `size` channels.

    An even window is placed as in PyTorch. `LocalResponseNormKernel` also has ONNX's.
    """
    call = Call(device, out)
    attributes = {"size": size, "alpha": alpha, "beta": beta, "k": k, "longer_side": "before"}
    return call.finish(LocalResponseNormKernel, call.read(input), **attributes)


def _softmax(call: Call, input: Any, dim: int, dtype: DTypeLike | None, log: bool) -> Run:
    src = call.read(input)
    src = src if dtype is None else call.convert(src, as_dtype(dtype))
    return call.finish(SoftmaxKernel, src, axis=dim, log=log)


def _operands(call: Call, input: Any, *optional: Any) -> list[Any]:
    """In their common dtype, with None left in its place."""
    given = iter(promoted(call, [input, *(each for each in optional if each is not None)]))
    return [next(given), *(None if each is None else next(given) for each in optional)]


def _as_tuple(given: Any) -> tuple[Any, ...]:
    return tuple(given) if is_sequence(given) else (given,)


def _last_axes(src: Array, sizes: int | Sequence[int]) -> tuple[int, ...]:
    shape = _as_tuple(sizes)
    if not shape or any(map(is_sequence, shape)) or src.shape[-len(shape) :] != shape:
        raise ValueError(
            f"normalized_shape must be one or more of the last sizes of {src.shape}, got {sizes!r}"
        )
    return tuple(range(-len(shape), 0))


def _by_running_statistics(
    call: Call, input: Any, mean: Any, variance: Any, weight: Any, bias: Any, eps: float
) -> Run:
    if mean is None or variance is None:
        raise ValueError("running_mean and running_var are both needed, as inference uses them")
    operands = _operands(call, input, mean, variance, weight, bias)
    return call.finish(BatchNormKernel, *operands, epsilon=eps)
