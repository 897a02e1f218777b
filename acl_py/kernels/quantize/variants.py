"""Quantize and Dequantize as elementwise calls, on views that broadcast together."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from acl_py.kernels.common.elementwise import Elementwise
from acl_py.kernels.core.job import Job, Macros, element
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.quantize.config import ScaledConfig
from acl_py.tensor_info import TensorInfo

_PARAMETERS = ("scales", "zero_point")


def along_axis(config: ScaledConfig) -> list[str]:
    """Those of scales and zero_point that are not scalars."""
    return [name for name, info in config.operands.items() if name in _PARAMETERS and info.rank]


def variants(*, real: str, quantized: str) -> tuple[Variant, ...]:
    """For the operator that has floats in the operand `real`, and integers in the other."""

    def macros(job: Job[ScaledConfig]) -> Macros:
        infos = job.config.operands
        return element(infos[real].dtype) | {
            "QUANTIZES": quantized == "dst",
            "QUANTIZED_KIND": element(infos[quantized].dtype)["KIND"],
            **{name.upper(): name in infos for name in _PARAMETERS},
        }

    def scale(config: ScaledConfig) -> np.generic:
        kind = np.float64 if config.operands[real].dtype == "float64" else np.float32
        return kind(config.scale or 1)

    path = Path(__file__).with_name("quantize.cl")
    return Elementwise(path, macros, ("src", *_PARAMETERS), scale, _views).variants()


def _views(config: ScaledConfig) -> Iterator[ScaledConfig]:
    if not (names := along_axis(config)):
        yield config
        return
    infos, axis, size = config.operands, config.axis % config.src.rank, config.block_size
    if not size:
        key = (slice(None), *[None] * (config.src.rank - 1 - axis))
        yield config.replace(**{name: infos[name].view(key) for name in names})
        return
    whole, rest = divmod(config.src.sizes[axis], size)
    for first, count, length in ((0, whole, size), (whole, 1, rest)):
        if count and length:
            views = {
                n: _blocks(infos[n], axis, first * size, count, length) for n in ("src", "dst")
            }
            views |= {n: _blocks(infos[n], axis, first, count, 1) for n in names}
            yield config.replace(**views)


def _blocks(info: TensorInfo, axis: int, first: int, count: int, length: int) -> TensorInfo:
    """With a part of `axis`, from position `first`, cut into `count` blocks along a new axis."""
    start, shape, strides, _ = info.region
    return TensorInfo(
        (*shape[:axis], count, length, *shape[axis + 1 :]),
        info.dtype,
        strides=(*strides[:axis], length * strides[axis], *strides[axis:]),
        offset=start + first * strides[axis],
    )
