"""One process of a campaign. Before each case it notes the case, in case it does not survive it."""

import contextlib
import faulthandler
import importlib
import itertools
import pickle
import random
import signal
import time
import traceback
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import BinaryIO

import attrs

from acl_py.kernels.kernel import KERNELS
from acl_py.testing.case import Case, Failure
from acl_py.testing.checks import largest_operand
from acl_py.testing.choices import Choices
from acl_py.testing.generation import Theme, Unreachable, accepted_config, device_case
from acl_py.testing.oracle import Kind
from acl_py.testing.properties import check_case
from acl_py.testing.report import Report
from acl_py.testing.search import NearMisses
from acl_py.testing.shrinking import shrink

_REPORT_SECONDS = 0.25
_LOCAL_SIZES = (1, 7, 32, 64)


@attrs.frozen
class Orders:
    """What all the workers of a campaign are to do.

    Attributes:
        modules: To import first, for the operators that they define.
        batch: How many cases share one set of programs.
    """

    ops: tuple[str, ...]
    modules: tuple[str, ...] = ()
    seed: int = 0
    device: str | None = None
    batch: int = 250


def work(orders: Orders, number: int, parent: Connection, journal: Path) -> None:
    """Send `(op, Report)` and `(op, Failure)` to the parent, until it sends anything or is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops us, and then reports
    faulthandler.enable()
    for module in orders.modules:
        importlib.import_module(module)
    with journal.open("wb", buffering=0) as file, contextlib.suppress(BrokenPipeError, _Stop):
        _Worker(orders, number, parent, file).run()


class _Stop(BaseException):
    pass


class _Worker:
    def __init__(self, orders: Orders, number: int, parent: Connection, journal: BinaryIO) -> None:
        from acl_py.runtime.device import as_device

        self._orders, self._number, self._parent, self._journal = orders, number, parent, journal
        self._device = as_device(orders.device)
        self._searches = {op: NearMisses(KERNELS[op]) for op in orders.ops}
        self._shrunk: set[tuple[object, ...]] = set()

    def run(self) -> None:
        ops = self._orders.ops
        for batch in itertools.count():
            op = ops[(self._number + batch) % len(ops)]
            draw = Choices(random.Random(f"{self._orders.seed} {self._number} {batch}").randint)
            try:
                self._run_batch(op, draw)
            except Failure as failure:
                self._parent.send((op, failure))  # at once, since shrinking may be cut short
                if failure.signature not in self._shrunk:
                    self._shrunk.add(failure.signature)
                    self._parent.send(
                        (op, shrink(failure, self._check, self._device.info), "shrunk")
                    )
            except BrokenPipeError:
                raise
            except Exception:
                example = Case(KERNELS[op].cases.example)
                self._parent.send((op, Failure("cases-raises", traceback.format_exc(), example)))
            if self._parent.poll():
                return

    def _run_batch(self, op: str, draw: Choices) -> None:
        report, sent = Report(), time.monotonic()
        try:
            for case in self._cases(KERNELS[op], self._searches[op], draw):
                report.add(self._check(case))
                if time.monotonic() - sent > _REPORT_SECONDS:
                    self._parent.send((op, report))
                    report, sent = Report(), time.monotonic()
        finally:
            self._parent.send((op, report))

    def _check(self, case: Case) -> Report:
        if self._parent.poll():
            raise _Stop
        self._journal.seek(0)
        self._journal.write(pickle.dumps(case))
        return check_case(case, device=self._device)

    def _cases(self, kind: Kind, search: NearMisses, draw: Choices) -> Iterator[Case]:
        device = self._device.info
        theme = Theme(max_elements=largest_operand(device))
        # Each batch favours one variant, so that one with narrow rules gets its share.
        favouring = attrs.evolve(theme, variant=draw.choice(kind.variants).name)
        try:
            first = accepted_config(kind, favouring, draw, device, 1000)
        except Unreachable:  # not on this device
            first, favouring = accepted_config(kind, theme, draw), theme
        theme, favouring = (each.narrowed_to(kind, first, device) for each in (theme, favouring))
        # Either of these compiles programs again, so few batches have them.
        wide = draw.one_in(8)
        local_size = min(draw.choice(_LOCAL_SIZES), device.max_group) if draw.one_in(12) else None
        for number in range(self._orders.batch):
            if number % 2:
                yield search.next_case(draw)
            case = device_case(
                kind, favouring if draw.one_in(4) else theme, draw, device, vary=True
            )
            yield attrs.evolve(case, wide=wide, local_size=local_size)
