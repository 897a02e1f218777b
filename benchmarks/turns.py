"""Lets several processes prepare, compile and check at once, while only one ever times.

A process is either busy or parked at `alone`. Timing starts when none is busy, and the others stay
parked until all that wanted a turn have had one.
"""

import contextlib
from collections.abc import Iterator
from multiprocessing.context import SpawnContext

_BUSY, _QUEUED = range(2)


class Turns:
    def __init__(self, context: SpawnContext) -> None:
        self._changed, self._counts = context.Condition(), context.RawArray("i", 2)
        self._timing = False

    @contextlib.contextmanager
    def busy(self) -> Iterator[None]:
        self._resume()
        try:
            yield
        finally:
            with self._changed:
                self._counts[_BUSY] -= 1
                self._changed.notify_all()

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        """For use inside `busy`. Holding the condition's lock is what keeps the others out."""
        if self._timing:
            yield
            return
        try:
            with self._changed:
                self._counts[_BUSY] -= 1
                self._counts[_QUEUED] += 1
                self._changed.notify_all()
                self._changed.wait_for(lambda: not self._counts[_BUSY])
                self._timing = True
                try:
                    yield
                finally:
                    self._timing = False
                    self._counts[_QUEUED] -= 1
                    self._changed.notify_all()
        finally:
            self._resume()

    def _resume(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._counts[_QUEUED])
            self._counts[_BUSY] += 1


shared: Turns | None = None  # set in each process of a run that has several


def alone() -> contextlib.AbstractContextManager[None]:
    return shared.alone() if shared else contextlib.nullcontext()
