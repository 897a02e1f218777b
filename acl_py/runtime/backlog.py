"""`Backlog`: keeps the host from running far ahead of a queue.

A driver frees a dropped buffer only when the work that uses it has run. So without a bound, memory
would follow what is queued and not what is live.
"""

import contextlib
from collections.abc import Iterable

from acl_py.runtime.memory import finished
from acl_py.runtime.opencl import cl

STRETCH_BYTES = 16 * 2**20
LAUNCH_BYTES = 4096  # more than a driver keeps for a queued command

# User events that work waits for. Only the host can complete them, so it must not block meanwhile.
_GATES: set[cl.Event] = set()


class Backlog:
    """A queue's work, cut into stretches that each hold `STRETCH_BYTES`. At most two are queued.

    Attributes:
        nbytes: What the current stretch has come to hold.
    """

    __slots__ = ("_end", "nbytes")

    def __init__(self) -> None:
        self.nbytes = 0
        self._end: cl.Event | None = None

    def cut(self, event: cl.Event) -> cl.Event | None:
        """End the stretch with `event`. Returns the end of the one before, for `catch_up`."""
        earlier, self._end, self.nbytes = self._end, event, 0
        return earlier


def catch_up(event: cl.Event) -> None:
    if not _has_open_gates():
        with contextlib.suppress(cl.Error):  # a failure is reported where its result is read
            event.wait()


def submit(events: Iterable[cl.Event]) -> None:
    """Make it safe to wait for these from another queue, which does not flush theirs."""
    for event in events:
        if event.command_type == cl.command_type.USER:
            _has_open_gates()
            _GATES.add(event)
        elif not finished(event):
            event.command_queue.flush()


def _has_open_gates() -> bool:
    _GATES.difference_update([*filter(finished, [*_GATES])])
    return bool(_GATES)
