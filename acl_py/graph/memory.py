"""Memory planning: buffers that are never in use together share addresses."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from acl_py.graph.steps import Step, Storage, rehomed
from acl_py.integers import round_up
from acl_py.tensor_info import TensorInfo

ALIGNMENT = 128  # bytes: a GPU's cache line
_FAR = 2**63 - 1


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
            size = round_up(storage.info.nbytes or 1, ALIGNMENT)  # so that it has a chunk to be in
            lives[storage] = Lifetime(size, first, at)
    offsets, nbytes = place([*lives.values()], chunk)
    sizes = (min(chunk, nbytes - start) for start in range(0, nbytes, chunk))
    chunks = [Storage(TensorInfo((size,), "uint8")) for size in sizes]
    starts = zip(lives, offsets, strict=True)
    homes = {storage: (chunks[at // chunk], at % chunk) for storage, at in starts}
    return Planned(rehomed(steps, homes), chunks, largest_live_set([*lives.values()]))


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
    # A column for each buffer in turn, after an empty one at each end of memory that all meet.
    ends = [(0, 0, _FAR)] * 2
    sizes, firsts, lasts = np.array([*ends, *(buffers[at] for at in order)], np.int64).T
    lows, highs, offsets = np.zeros_like(sizes), np.zeros_like(sizes), [0] * len(buffers)
    lows[1] = _FAR
    for turn, at in enumerate(order, len(ends)):
        nbytes, first, last = buffers[at]
        (met,) = ((firsts[:turn] <= last) & (lasts[:turn] >= first)).nonzero()
        met = met[lows[met].argsort(kind="stable")]
        starts = np.maximum.accumulate(highs[met[:-1]])  # a gap begins where all below it ends
        if starts[-1] + nbytes > chunk:
            starts = np.where(starts % chunk + nbytes > chunk, starts - starts % -chunk, starts)
        lows[turn] = offsets[at] = int(starts[(starts + nbytes <= lows[met[1:]]).argmax()])
        highs[turn] = offsets[at] + nbytes
    return Placement(offsets, int(highs.max()))
