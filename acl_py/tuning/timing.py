"""Timing a kernel's variants and local sizes on tensors made for the purpose."""

from __future__ import annotations

import math
import statistics
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import NDArray

from acl_py.kernels import Kernel
from acl_py.runtime.errors import DeviceError
from acl_py.tensor_info import TensorInfo
from acl_py.validate import ValidationError

if TYPE_CHECKING:
    from acl_py.runtime.tensor import Tensor

_LOCAL_SIZES = (64, 128, 256, 512, 1024)
_BATCHES, _BATCH_SECONDS = 5, 0.005
# A running kernel cannot be stopped, so one estimated at this many times the best, and at over a
# second, is not started.
_HOPELESS = 100


@attrs.frozen
class Timing:
    """The median time of one way to run a configuration. A `local_size` of None is the default."""

    variant: str
    local_size: int | None
    seconds: float


def time_all(kernel: Kernel[Any]) -> list[Timing]:
    """Every variant that can run the kernel and suits its device, the selector's choice first."""
    if kernel.config.attributes.get("bounds") == "raise":  # made-up indices may be stray
        kernel = kernel.from_config(kernel.config.replace(bounds="skip"), device=kernel.device)
    tensors, timings = _scratch_tensors(kernel), []
    for name, local_size, forced in _contenders(kernel):
        try:
            timings.append(Timing(name, local_size, _seconds(forced, tensors)))
        except DeviceError:
            if local_size is None:  # otherwise the kernel needs too much for so large a group
                raise
    return timings


def _contenders(kernel: Kernel[Any]) -> Iterator[tuple[str, int | None, Kernel[Any]]]:
    explanation, candidates = kernel.explain(), kernel._dispatcher.configured.candidates
    limit = max(1.0, _HOPELESS * min(each.cost for each in candidates))
    names = [
        each.variant.name
        for each in candidates
        if each.variant.name in explanation.capable
        and each.suited
        and not limit < each.cost < math.inf
    ]
    for name in dict.fromkeys([explanation.variant, *names]):
        seen = set()
        for size in (None, *(n for n in _LOCAL_SIZES if n <= kernel.device.info.max_group)):
            try:
                forced = kernel.with_variant(name, local_size=size)
            except ValidationError:  # the driver compiled it for smaller work-groups
                continue
            if (launches := forced.explain().launches) not in seen:
                seen.add(launches)
                yield name, size, forced


def _seconds(kernel: Kernel[Any], tensors: list[Tensor]) -> float:
    def batch(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            event = kernel.run_op(*tensors)
        event.wait()
        return (time.perf_counter() - start) / calls

    batch(1)  # some drivers compile at the first launch
    once = batch(1)
    if once > 0.5:
        return once
    return statistics.median(batch(math.ceil(_BATCH_SECONDS / once)) for _ in range(_BATCHES))


def _scratch_tensors(kernel: Kernel[Any]) -> list[Tensor]:
    from acl_py.runtime.tensor import Tensor

    config, random = kernel.config, np.random.default_rng(0)
    arrays = {name: _ordinary(info, random) for name, info in config.operands.items()}
    # An operator's data is meant for the fuzzer, and is sometimes all equal. Take the most varied.
    shaped = max((kernel.cases.data(config, arrays, random) for _ in range(4)), key=_variety)
    tensors = []
    for name, info in config.operands.items():
        values = shaped.get(name, arrays[name])
        if info.region.meets_itself():  # a broadcast view cannot hold any values that we choose
            values = np.broadcast_to(values.flat[0], values.shape)
        tensors.append(Tensor.from_numpy(values, info, device=kernel.device))
    return tensors


def _ordinary(info: TensorInfo, random: np.random.Generator) -> NDArray[Any]:
    scale = {"f": 1, "b": 1}.get(info.dtype.kind, 2.0 ** (4 * info.dtype.itemsize))
    values = random.standard_normal(info.sizes, np.float32) * scale
    return np.asarray(values if info.dtype.kind == "f" else values.astype(np.int64)).astype(
        info.dtype
    )


def _variety(arrays: Any) -> int:
    return sum(len(np.unique(array.flat[:4096])) for array in arrays.values())
