"""Copy: move a tensor's values into another arrangement, shape or dtype."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from acl_py.kernels import Cases, Draw, Job, Kernel, element, entry_points
from acl_py.kernels.copy.config import CopyConfig
from acl_py.kernels.copy.reference import reference
from acl_py.kernels.elementwise import Elementwise
from acl_py.kernels.elementwise.declaring import draw_shapes
from acl_py.kernels.job import Macros
from acl_py.tensor_info import TensorInfo
from acl_py.window import Window

if TYPE_CHECKING:
    from pyopencl import CommandQueue, Event

    from acl_py.runtime.tensor import Tensor


def _macros(job: Job[CopyConfig]) -> Macros:
    source, target = job.config.src.dtype, job.config.dst.dtype
    if source == target:
        return element(source, bits_only=True) | {"TO_KIND": "UNSIGNED", "FROM_BOOL": False}
    kind = "BOOL" if target.kind == "b" else element(target)["KIND"]
    return element(source) | {"TO_KIND": kind, "FROM_BOOL": source.kind == "b"}


def _build(draw: Draw) -> CopyConfig:
    (whole, part), dtype = draw_shapes(draw, 1), draw.dtype()
    target = draw.dtype() if draw.choice((False, True)) else dtype
    return CopyConfig(TensorInfo(part, dtype), TensorInfo(whole, target))


class CopyKernel(Kernel[CopyConfig]):
    """`dst[...] = src`: broadcast to dst's shape, and cast to its dtype. A rank-0 src fills dst.

    Within one dtype every bit is kept. Integers wrap, and floats round to nearest even. A float
    that becomes an integer is truncated and saturates, with NaN as 0.
    """

    validate, configure = entry_points(CopyConfig)
    reference = staticmethod(reference)
    variants = Elementwise(Path(__file__).with_name("copy.cl"), _macros, ("src",)).variants()
    cases = Cases(
        example=CopyConfig(TensorInfo((6,), "int32"), TensorInfo((4, 6), "float32")),
        build=_build,
        keeps_nan_bits=lambda config: config.src.dtype == config.dst.dtype,
    )

    def run_op(  # type: ignore[override]
        self,
        src: Tensor,
        dst: Tensor,
        *,
        window: Window | None = None,
        queue: CommandQueue | None = None,
        wait_for: Iterable[Event] | None = None,
    ) -> Event:
        return self._dispatcher.run((src, dst), window, queue, wait_for)
