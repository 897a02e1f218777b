"""The one clock, for us and for the peers."""

import math
import statistics
import time
from collections.abc import Callable, Mapping
from typing import TypeAlias, TypeVar

from benchmarks.results import Timing
from benchmarks.turns import alone

T = TypeVar("T")
Timer: TypeAlias = Callable[[], Timing | None]

_BATCH_SECONDS = 0.012
_BATCHES = 5
# A call this long is far above the clock's noise, and repeating it would take over the run.
_LONG_SECONDS = 0.5

rounds = 1  # how often each row is measured; --rounds sets it


def measure(
    call: Callable[[], T],
    wait: Callable[[T], object],
    *,
    give_up_above: float = math.inf,
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    """Seconds for a call that is already warm: the median of batches that each end in a wait."""

    def batch(count: int) -> float:
        start = clock()
        for _ in range(count - 1):
            call()
        wait(call())
        return (clock() - start) / count

    def fill(seconds: float) -> int:
        return math.ceil(_BATCH_SECONDS / seconds)

    with alone():
        single = batch(1)
        if single > _LONG_SECONDS:
            return single
        # A single call overstates a short one by its wait. This batch also wakes an idle device.
        estimate = batch(fill(single))
        if min(single, estimate) > give_up_above:
            return estimate
        return statistics.median(batch(fill(estimate)) for _ in range(_BATCHES))


def in_turn(timers: Mapping[str, Timer]) -> dict[str, Timing]:
    """Each timer's median over the rounds, or its failure. A host that drifts slows all alike."""
    results = [{name: timer() for name, timer in timers.items()} for _ in range(rounds)]
    medians = {}
    for name in timers:
        ranked = sorted(filter(None, (r[name] for r in results)), key=lambda t: t.seconds or 0)
        medians[name] = ranked[0 if ranked[0].error else len(ranked) // 2]
    return medians
