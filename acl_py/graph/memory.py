"""Memory planning: buffers that are never in use together share addresses."""

import functools
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from acl_py.graph.steps import Step, Storage, View
from acl_py.integers import round_up
from acl_py.tensor_info import TensorInfo

ALIGNMENT = 128  # bytes: a GPU's cache line


class Lifetime(NamedTuple):
    """A buffer's size, and the first and last steps that use it."""

    nbytes: int
    first: int
    last: int


class Placement(NamedTuple):
    """Each buffer's address, and the size of the arena that holds them."""

    offsets: list[int]
    nbytes: int


class Planned(NamedTuple):
    """Steps whose inner buffers are parts of the chunks, and the least that those could take."""

    steps: list[Step]
    chunks: list[Storage]
    least: int


def planned(steps: Sequence[Step], inner: Collection[Storage], largest: int) -> Planned:
    """No chunk has more than `largest` bytes."""
    chunk, lives = largest // ALIGNMENT * ALIGNMENT, dict[Storage, Lifetime]()
    for at, step in enumerate(steps):
        for storage in filter(inner.__contains__, step.storages.values()):
            first = lives[storage].first if storage in lives else at
            lives[storage] = Lifetime(round_up(storage.info.nbytes, ALIGNMENT), first, at)
    offsets, nbytes = place([*lives.values()], chunk)
    sizes = (min(chunk, nbytes - start) for start in range(0, nbytes, chunk))
    chunks = [Storage(TensorInfo((size,), "uint8")) for size in sizes]
    homes = {storage: divmod(at, chunk) for storage, at in zip(lives, offsets, strict=True)}
    views = {}
    for storage, info in {view for step in steps for view in step.views.values()}:
        if storage in homes:
            number, start = homes[storage]
            offset = info.offset + start // info.dtype.itemsize
            views[View(storage, info)] = View(chunks[number], _at(info, offset))
    return Planned([s.moved(views) for s in steps], chunks, largest_live_set([*lives.values()]))


@functools.lru_cache(maxsize=1024)  # layers repeat, and so do their places
def _at(info: TensorInfo, offset: int) -> TensorInfo:
    return info.replace(offset=offset)


def largest_live_set(buffers: Sequence[Lifetime]) -> int:
    """No placement can take fewer bytes."""
    changes = np.zeros(max((each.last for each in buffers), default=0) + 2, np.int64)
    for nbytes, first, last in buffers:
        changes[first] += nbytes
        changes[last + 1] -= nbytes
    return int(changes.cumsum().max())


def place(buffers: Sequence[Lifetime], chunk: int) -> Placement:
    """The best of a few greedy placements. No buffer spans a multiple of `chunk`."""
    least, found = largest_live_set(buffers), []
    sizes, firsts, lasts = np.array(buffers, np.float64).reshape(-1, 3).T
    for rank in (-sizes, sizes * (firsts - lasts - 1), firsts, -lasts):
        order = rank.argsort(kind="stable").tolist()
        found.append(_lowest_gaps(buffers, order, chunk))
        if found[-1].nbytes <= 1.02 * least:
            break
    return min(found, key=lambda placement: placement.nbytes)


def _lowest_gaps(buffers: Sequence[Lifetime], order: Sequence[int], chunk: int) -> Placement:
    sizes, firsts, lasts = np.array(buffers, np.int64).reshape(-1, 3).T
    offsets = np.full(len(buffers), -1, np.int64)
    for at in order:
        nbytes, first, last = buffers[at]
        met = np.flatnonzero((offsets >= 0) & (firsts <= last) & (lasts >= first))
        met = met[offsets[met].argsort()]
        # A gap begins where all that lies below it ends.
        starts = np.maximum.accumulate(np.append(0, offsets[met] + sizes[met]))
        starts = np.where(starts % chunk + nbytes > chunk, starts - starts % -chunk, starts)
        offsets[at] = starts[np.append(starts[:-1] + nbytes <= offsets[met], True).argmax()]
    return Placement(offsets.tolist(), int((offsets + sizes).max(initial=0)))
