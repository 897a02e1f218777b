"""One process of a campaign. Before each case it notes the case, in case it does not survive it."""

import contextlib
import faulthandler
import gc
import importlib
import itertools
import logging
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
from hypothesis.configuration import set_hypothesis_home_dir

from acl_py.kernels.core.kernel import KERNELS
from acl_py.runtime.cache_dir import cache_dir
from acl_py.testing.case import Case, Failure
from acl_py.testing.check.kernel import largest_operand
from acl_py.testing.check.verdicts import check_case
from acl_py.testing.generate.cases import Target
from acl_py.testing.generate.combinations import space_of
from acl_py.testing.generate.near_misses import NearMisses
from acl_py.testing.generate.schedule import FIRST_BATCH, BatchSchedule
from acl_py.testing.generate.search import search
from acl_py.testing.report import FuzzReport
from acl_py.validate.registry import PLUGINS

_REPORT_SECONDS = 0.25
_STEPS = 20  # in which an operator has had each variant, dtype and operation
# A slower batch, as of a GPU's variant on a CPU, is cut short. So a seed fixes a batch's cases,
# but not how many of them run.
_CASE_SECONDS = 0.02
_GROWTH = 2  # cases, from one step to the next
_YOUNG_OBJECTS = 20_000
_LOCAL_SIZES = (1, 7, 32, 64)


@attrs.frozen
class CampaignOptions:
    """What all the workers of a campaign are to do.

    Attributes:
        modules: To import first, for the operators that they define.
        batch: The most cases that share one set of programs.
        first_batch: How many do at first. Later batches grow.
    """

    ops: tuple[str, ...]
    modules: tuple[str, ...] = ()
    seed: int = 0
    device: str | None = None
    batch: int = 250
    first_batch: int = FIRST_BATCH


def first_batch_for(count: int, operators: int) -> int:
    """So that `count` cases take few enough batches for compiling to be the lesser part."""
    return max(FIRST_BATCH, count // (operators * _STEPS))


def keep_hypothesis_files_in_the_cache() -> None:
    """Otherwise it leaves a folder wherever the command was run."""
    set_hypothesis_home_dir(cache_dir() / "hypothesis")


def work(
    options: CampaignOptions, first: int, stride: int, parent: Connection, journal: Path
) -> None:
    """Take every `stride`th task from the `first`, until the parent sends anything or is gone.

    It sends `(op, FuzzReport)` and `(op, Failure)`. The journal holds `(task, Case)`.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops us, and then reports
    faulthandler.enable()
    keep_hypothesis_files_in_the_cache()
    logging.getLogger(PLUGINS).disabled = True  # the parent has named each broken one
    for module in options.modules:
        importlib.import_module(module)
    gc.freeze()  # or each full collection would visit every module and rule
    gc.set_threshold(_YOUNG_OBJECTS)
    with journal.open("wb", buffering=0) as file, contextlib.suppress(BrokenPipeError, _Stop):
        _Worker(options, parent, file).run(first, stride)


class _Stop(BaseException):
    pass


class _Worker:
    def __init__(self, options: CampaignOptions, parent: Connection, journal: BinaryIO) -> None:
        from acl_py.runtime.device import as_device

        self._options, self._parent, self._journal = options, parent, journal
        self._device = as_device(options.device)
        self._near_misses = {op: NearMisses(KERNELS[op]) for op in options.ops}
        self._schedules: dict[str, BatchSchedule] = {}
        self._shrunk: set[tuple[object, ...]] = set()
        self._sent: Failure | None = None
        self._task, self._op = 0, options.ops[0]
        self._report, self._reported = FuzzReport(), time.monotonic()

    def run(self, first: int, stride: int) -> None:
        for task, (op, step) in itertools.islice(enumerate(self._tasks()), first, None, stride):
            self._task, self._op, self._sent = task, op, None
            self._note(Case(KERNELS[op].cases.example))
            with self._reporting(op):
                self._run_step(op, step)

    def _tasks(self) -> Iterator[tuple[str, int]]:
        """Each operator has one step in a round. The order changes, so that workers keep level."""
        ops = self._options.ops
        for step in itertools.count():
            order = random.Random(step).sample(ops, len(ops)) if step else ops
            yield from ((op, step) for op in order)

    def _schedule(self, op: str) -> BatchSchedule:
        if op not in self._schedules:
            kernel, device = KERNELS[op], self._device.info
            base = Target(kernel, max_elements=largest_operand(device), device=device)
            self._schedules[op] = BatchSchedule(
                base, space_of(kernel).combinations, self._options.seed
            )
        return self._schedules[op]

    def _run_step(self, op: str, step: int) -> None:
        options = self._options
        schedule, seed = self._schedule(op), (options.seed, step)
        count = min(options.batch, options.first_batch + _GROWTH * step)
        # Either of these is one more program to compile, so few batches have them.
        size = min(_LOCAL_SIZES[step // 11 % len(_LOCAL_SIZES)], self._device.info.max_group)
        wide, local_size = step % 7 == 6, size if step % 11 == 10 else None
        seconds = max(count, 2 * FIRST_BATCH) * _CASE_SECONDS
        for target in schedule.targets(step):
            target = attrs.evolve(target, wide=wide, local_size=local_size)
            search(
                target.case,
                self._check,
                examples=count,
                seed=seed,
                shrinks=self._shrinks,
                seconds=seconds,
            )
        self._near_misses[op].search(
            self._check, min(count, FIRST_BATCH) // 2 + count // 8 + 1, seed, self._shrinks
        )

    @contextlib.contextmanager
    def _reporting(self, op: str) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            self._parent.send((op, failure, self._sent is not None))
        except BrokenPipeError:
            raise
        except Exception:
            example = Case(KERNELS[op].cases.example)
            self._parent.send((op, Failure("cases-raises", traceback.format_exc(), example)))
        finally:
            self._send_report()

    def _shrinks(self, failure: Failure) -> bool:
        """Sends it at once, since shrinking may be cut short. One of each kind is shrunk."""
        self._parent.send((self._op, failure))
        self._sent, is_new = failure, failure.signature not in self._shrunk
        self._shrunk.add(failure.signature)
        return is_new and not self._device.info.simulator

    def _check(self, case: Case) -> None:
        self._note(case)
        report = check_case(case, device=self._device)
        if self._sent is None:
            self._report.add(report)
        if time.monotonic() - self._reported > _REPORT_SECONDS:
            self._send_report()

    def _note(self, case: Case) -> None:
        if self._parent.poll():
            raise _Stop
        self._journal.seek(0)
        self._journal.write(pickle.dumps((self._task, case)))

    def _send_report(self) -> None:
        self._parent.send((self._op, self._report))
        self._report, self._reported = FuzzReport(), time.monotonic()
