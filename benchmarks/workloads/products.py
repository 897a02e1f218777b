"""Matrix products and convolutions."""

import math
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from benchmarks.case import Array, Case, Idiom, Idioms, Operator, Size, Workload
from benchmarks.data import normal, poisoned
from benchmarks.layer import Layer


def _matmul_idioms(case: Case) -> Idioms:
    into = [Idiom("matmul", lambda xp, lhs, rhs, dst: xp.matmul(lhs, rhs, out=dst))]
    new = [Idiom("matmul", lambda xp, lhs, rhs, dst: lhs @ rhs)]
    idioms = dict.fromkeys(("numpy", "cupy", "torch"), into)
    idioms |= dict.fromkeys(("jax", "torch-compile", "tinygrad"), new)
    return idioms | {"pyclblast": [Idiom("gemm", _clblast)]}


def _clblast(blas: Any, lhs: Any, rhs: Any, dst: Any) -> None:
    *batch, m, k = lhs.shape
    n, queue = rhs.shape[-1], dst.queue
    if batch:  # pyclblast takes each stack of matrices as one
        operands = (each.reshape(-1, each.shape[-1]) for each in (lhs, rhs, dst))
        blas.gemmStridedBatched(queue, m, n, k, *batch, *operands, k, n, n, m * k, k * n, m * n)
    elif m == 1:
        blas.gemv(queue, k, n, rhs, lhs.ravel(), dst.ravel(), n, a_transp=True)
    else:
        blas.gemm(queue, m, n, k, lhs, rhs, dst, k, n, n)


def _as_images(array: Array) -> Array:
    return array.reshape(*array.shape[:2], -1, array.shape[-1])


def _channels_first(array: Array) -> Array:
    return _as_images(array).copy()


def _channels_last(array: Array) -> Array:
    return np.moveaxis(np.moveaxis(_as_images(array), 1, -1).copy(), -1, 1)


def _convolution_idioms(case: Case) -> Idioms:
    """PyTorch has channels last only for images, so a signal is an image of one row."""
    given = case.attributes
    pads = (0, *given["pad_before"])[-2:]
    arguments = (None, given["stride"], pads, given["dilation"], given["groups"])

    def call(torch: Any, src: Any, weight: Any, dst: Any) -> Any:
        return torch.conv2d(src, weight, *arguments)

    def lax(jax: Any, src: Any, weight: Any, dst: Any) -> Any:
        stride, dilation = ((given[name],) * 2 for name in ("stride", "dilation"))
        how = {"rhs_dilation": dilation, "feature_group_count": given["groups"]}
        return jax.lax.conv_general_dilated(src, weight, stride, [(n, n) for n in pads], **how)

    layouts = {"first": _channels_first, "last": _channels_last}
    torch = [Idiom(f"conv2d, channels {n}", call, arrange=f) for n, f in layouts.items()]
    jax = [Idiom("conv_general_dilated", lax, arrange=_channels_first)]
    return {"torch": torch, "torch-compile": torch, "jax": jax}


MATMUL = Operator("MatMulKernel", "matmul", _matmul_idioms)
QUANTIZED = Operator("QuantizedMatMulKernel", "quantized_matmul", lambda case: {})
CONVOLUTION = Operator("ConvolutionKernel", "conv2d", _convolution_idioms)


def _product(lhs: Array, rhs: Array, *, constant: str | None = "rhs") -> Case:
    dst = poisoned((*lhs.shape[:-1], rhs.shape[-1]), "float32")
    return Layer(MATMUL, (lhs, rhs, dst), constant=constant, fmas=dst.size * lhs.shape[-1])


def _float32(m: int, k: int, n: int) -> Case:
    return _product(*normal((m, k), (k, n)))


def _int8(m: int, k: int, n: int) -> Case:
    """Unsigned activations and signed weights, as in most quantised models."""
    lhs, rhs = normal((m, k), (k, n), dtype="int8")
    operands = (lhs.view("uint8"), rhs, poisoned((m, n), "int32"))
    twin = _product(*(array.astype("float32") for array in operands[:-1]))
    return Layer(QUANTIZED, operands, constant="rhs", in_float32=twin, fmas=None)


def _batched(size: Size) -> Case:
    lhs, rhs = normal(*[(size.outer(384), 128, 64)] * 2)
    return _product(lhs, rhs.swapaxes(1, 2), constant=None)


@attrs.frozen
class _Convolution:
    """Padded so that a stride of 1 keeps the size. src and dst are channels last."""

    channels: int
    out_channels: int
    spatial: tuple[int, ...]
    taps: int
    stride: int = 1
    dilation: int = 1
    groups: int = 1

    def case(self, batch: int) -> Case:
        rank = len(self.spatial)
        terms = (self.channels // self.groups, *[self.taps] * rank)
        src, weight = normal((batch, *self.spatial, self.channels), (self.out_channels, *terms))
        places = (size // self.stride for size in self.spatial)
        dst = poisoned((batch, *places, self.out_channels), "float32")
        pads = (self.dilation * (self.taps // 2),) * rank
        return Layer(
            CONVOLUTION,
            (np.moveaxis(src, -1, 1), weight, np.moveaxis(dst, -1, 1)),
            {"pad_before": pads, "pad_after": pads}
            | {"stride": self.stride, "dilation": self.dilation, "groups": self.groups},
            constant="weight",
            fmas=dst.size * math.prod(terms),
        )

    def workloads(self, name: str) -> list[Workload]:
        return [
            Workload(f"conv-{name}-batch", "convolution", lambda size: self.case(size.outer(32))),
            Workload(f"conv-{name}-single", "convolution", lambda size: self.case(1)),
        ]


_MATMULS: dict[str, Callable[[Size], Case]] = {
    "square": lambda s: _float32(*[s.side(4096)] * 3),
    "wide": lambda s: _float32(s.outer(4096), 768, 3072),
    "small": lambda s: _float32(s.outer(128), 1536, 384),
    "vector": lambda s: _float32(1, 768, s.outer(50257)),
    "batched": _batched,
    "odd": lambda s: _float32(s.side(999) + 1, s.side(999) + 2, s.side(999)),
}
_CONVOLUTIONS = {
    "7x7": _Convolution(3, 64, (224, 224), 7, stride=2),
    "3x3-56": _Convolution(64, 64, (56, 56), 3),
    "3x3-7": _Convolution(512, 512, (7, 7), 3),
    "1x1": _Convolution(256, 1024, (14, 14), 1),
    "depthwise": _Convolution(144, 144, (56, 56), 3, groups=144),
    "1d": _Convolution(128, 128, (16384,), 7, dilation=3),
}

WORKLOADS = [
    *(Workload(f"matmul-{name}", "matrix product", make) for name, make in _MATMULS.items()),
    *(workload for name, each in _CONVOLUTIONS.items() for workload in each.workloads(name)),
    Workload("int8-square", "int8 against float32", lambda s: _int8(*[s.side(4096)] * 3)),
    Workload("int8-small", "int8 against float32", lambda s: _int8(s.outer(128), 1536, 384)),
]
SWEEPS: dict[str, Any] = {}
