"""ShuffleChannels' workloads."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.case import MISALIGNED, ODD, PADDED, Case, Idiom, Idioms, Operator, Size, Workload
from benchmarks.data import normal, poisoned


def _idioms(case: Case) -> Idioms:
    shape = case.operands[0].shape
    group, axis = case.attributes["group"], case.attributes["axis"]
    outer, members = math.prod(shape[:axis]), shape[axis] // group
    order = (np.arange(shape[axis], dtype=np.int32).reshape(group, members).T.ravel(),)

    def swapped(src: Any) -> Any:
        return src.reshape(outer, group, members, -1).swapaxes(1, 2)

    def at_once(xp: Any, src: Any, dst: Any) -> None:
        dst.reshape(outer, members, group, -1)[...] = swapped(src)

    def by_group(xp: Any, src: Any, dst: Any) -> None:
        target, source = dst.reshape(outer, members, group, -1), swapped(src)
        for number in range(group):
            target[:, :, number] = source[:, :, number]

    def gather(name: str, call: Callable[..., Any]) -> Idiom:
        return Idiom(name, call, constants=order)

    copies = [Idiom("transposed copy", at_once), Idiom("a copy for each group", by_group)]
    traced = [Idiom("transpose", lambda xp, src, dst: swapped(src).reshape(shape))]
    # Without a mode, NumPy's take writes to a temporary first.
    take = gather("take", lambda xp, src, dst, at: src.take(at, axis, out=dst, mode="clip"))
    select = gather("index_select", lambda t, src, dst, at: t.index_select(src, axis, at, out=dst))
    native = Idiom(
        "channel_shuffle",
        lambda torch, src, dst: torch.channel_shuffle(src.view(outer, shape[axis], -1), group),
    )
    return {
        "numpy": [*copies, take],
        "cupy": [*copies, gather("take", lambda xp, src, dst, at: src.take(at, axis, out=dst))],
        "torch": [*copies, select, native],
        "torch-compile": traced,
        "jax": traced,
    }


SHUFFLE = Operator("ShuffleChannelsKernel", "shuffle_channels", _idioms)


def _case(shape: tuple[int, ...], dtype: str, group: int, axis: int = 1) -> Case:
    operands = (*normal(shape, dtype=dtype), poisoned(shape, dtype))
    return Case(SHUFFLE, operands, {"group": group, "axis": axis})


def _workload(name: str, shape: tuple[int, ...], dtype: str, group: int, axis: int = 1) -> Workload:
    def make(size: Size) -> Case:
        sizes = [size.outer(shape[0]), *map(size.inner, shape[1:])]
        sizes[axis] = group * size.inner(shape[axis] // group)
        return _case(tuple(sizes), dtype, group, axis)

    return Workload(name, "shuffle", make, (ODD, MISALIGNED, PADDED))


WORKLOADS = [
    _workload("shuffle-nchw", (64, 256, 56, 56), "float32", group=4),
    _workload("shuffle-nhwc", (1024, 28, 28, 116), "float16", group=2, axis=3),
    _workload("shuffle-7x7", (4096, 464, 7, 7), "int8", group=2),
]

SWEEPS: dict[str, Callable[[int], Case]] = {
    "shuffle": lambda n: _case((n // 1000 or 1, 10, 10, min(n // 100, 10)), "float32", group=2)
}
