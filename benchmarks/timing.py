"""The one clock, for us and for the peers."""

import math
import statistics
import time
from collections.abc import Callable
from typing import TypeVar

from benchmarks.turns import alone

T = TypeVar("T")

_BATCH_SECONDS = 0.012
_BATCHES = 5
# A call this long is far above the clock's noise, and repeating it would take over the run.
_LONG_SECONDS = 0.5

rounds = 1  # how often each row is measured; --rounds sets it


def measure(
    call: Callable[[], T], wait: Callable[[T], object], *, give_up_above: float = math.inf
) -> float:
    """Seconds for a call that is already warm: the median of batches that each end in a wait."""

    def batch(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count - 1):
            call()
        wait(call())
        return (time.perf_counter() - start) / count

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
