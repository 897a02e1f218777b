"""`Campaign`: starts the workers, replaces those that die, and gathers what they find."""

import contextlib
import hashlib
import math
import multiprocessing
import pickle
import signal
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import attrs

from acl_py.kernels.core.kernel import KERNELS
from acl_py.runtime.errors import DeviceError
from acl_py.testing.campaign.worker import CampaignOptions, keep_hypothesis_files_in_the_cache, work
from acl_py.testing.case import Failure
from acl_py.testing.generate.combinations import space_of
from acl_py.testing.report import OUTCOMES, FuzzReport

_GRACE_SECONDS = 2  # for a worker to finish its case, once it is told to stop
_HANG_SECONDS = 120
_MOST_FAILURES = 50  # by then more would say nothing new


@attrs.define
class SavedFailure:
    """The smallest failure of one operator, property and variant, and how many there were."""

    failure: Failure
    path: Path
    count: int = 0


@attrs.frozen
class _Child:
    process: BaseProcess
    pipe: Connection
    journal: Path


@attrs.define
class Campaign:
    """Runs until `seconds` have passed or `count` distinct configurations have run.

    Attributes:
        folder: Where failures are saved. It is made at the first.
    """

    options: CampaignOptions
    folder: Path
    workers: int = 1
    seconds: float = math.inf
    count: float = math.inf
    reports: dict[str, FuzzReport] = attrs.field(init=False, factory=dict)
    saved: dict[tuple[object, ...], SavedFailure] = attrs.field(init=False, factory=dict)
    elapsed: float = attrs.field(init=False, default=0.0)
    _running: list[_Child] = attrs.field(init=False, factory=list)
    _waiting: list[int] = attrs.field(init=False, factory=list)  # first tasks of workers to start

    @property
    def distinct(self) -> int:
        return sum(len(report.fingerprints) for report in self.reports.values())

    @property
    def failures(self) -> int:
        return sum(saved.count for saved in self.saved.values())

    def run(self, progress: Callable[[], object] = lambda: None) -> None:
        """`progress` is called several times a second. Ctrl-C stops it, and keeps the counts."""
        self.reports = {op: FuzzReport() for op in self.options.ops}
        began, self._waiting = time.monotonic(), list(range(self.workers))
        with tempfile.TemporaryDirectory(prefix="acl_py-fuzz-") as journals:
            try:
                with contextlib.suppress(KeyboardInterrupt):
                    while not self._is_over():
                        while self._waiting:
                            self._start(self._waiting.pop(), Path(journals))
                        self._listen(stopping=False)
                        self.elapsed = time.monotonic() - began
                        progress()
            finally:
                self._stop()
        self.elapsed = time.monotonic() - began

    def to_dict(self) -> dict[str, Any]:
        operators = {
            op: report.to_dict(KERNELS[op]) | {"not_reached": self._not_reached(op)}
            for op, report in self.reports.items()
        }
        return {
            "seed": self.options.seed,
            "workers": self.workers,
            "seconds": round(self.elapsed, 1),
            "total": {
                key: sum(each[key] for each in operators.values())
                for key in ("distinct", *OUTCOMES)
            },
            "failures": [
                {
                    "op": each.failure.case.config.op,
                    "property": each.failure.property,
                    "detail": each.failure.detail,
                    "count": each.count,
                    "file": str(each.path),
                }
                for each in self.saved.values()
            ],
            "operators": operators,
        }

    def _not_reached(self, op: str) -> dict[str, list[object]]:
        """By operand, attribute and "variant", the values that no case ran with."""
        kernel, report = KERNELS[op], self.reports[op]
        missed: dict[str, list[object]] = {
            "variant": [each.name for each in kernel.variants if not report.variants[each.name]]
        }
        keep_hypothesis_files_in_the_cache()
        with contextlib.suppress(Exception):  # the workers report `cases` that do not work
            for name, values in space_of(kernel).values.items():
                missed[name] = [value for value in values if not report.values[name, value]]
        return {name: values for name, values in missed.items() if values}

    def _is_over(self) -> bool:
        return (
            self.elapsed >= self.seconds
            or self.distinct >= self.count
            or self.failures >= _MOST_FAILURES
        )

    def _start(self, task: int, journals: Path) -> None:
        context = multiprocessing.get_context("spawn")  # OpenCL does not survive a fork
        ours, theirs = context.Pipe()
        journal = journals / str(task)
        journal.touch()
        process = context.Process(
            target=work, args=(self.options, task, self.workers, theirs, journal)
        )
        process.start()
        theirs.close()
        self._running.append(_Child(process, ours, journal))

    def _listen(self, *, stopping: bool) -> None:
        ready = wait([each.pipe for each in self._running], 0.2)
        for each in list(self._running):
            if each.pipe in ready:
                try:
                    self._take(*each.pipe.recv())
                except (EOFError, OSError):
                    status = self._end(each, patience=_GRACE_SECONDS)
                    if status or not stopping:
                        self._note_death(each, "crash", _cause(status))
            elif time.time() - each.journal.stat().st_mtime > _HANG_SECONDS:
                self._end(each)
                self._note_death(each, "hang", f"no end after {_HANG_SECONDS} s")

    def _take(self, op: str, news: FuzzReport | Failure, shrunk: object = False) -> None:
        if isinstance(news, FuzzReport):
            self.reports[op].add(news)
            return
        name = hashlib.blake2b(repr(news.case.config).encode(), digest_size=4).hexdigest()
        path = self.folder / f"{op}-{news.property}-{name}.json"
        saved = self.saved.setdefault(news.signature, SavedFailure(news, path))
        saved.count += not shrunk
        if saved.failure is news or news.case.bulk < saved.failure.case.bulk:
            saved.failure = news
            self.folder.mkdir(parents=True, exist_ok=True)
            news.save(saved.path)

    def _note_death(self, worker: _Child, property: str, cause: str) -> None:
        if not (noted := worker.journal.read_bytes()):
            raise DeviceError(f"a worker ended before its first case: {cause}")
        task, case = pickle.loads(noted)
        self._waiting.append(task + self.workers)
        self._take(case.config.op, Failure(property, cause, case))

    def _end(self, worker: _Child, patience: float = 0) -> int:
        """Its exit status, or 0 if it had to be killed."""
        worker.process.join(patience)
        status = worker.process.exitcode or 0
        worker.process.kill()
        worker.process.join()
        worker.pipe.close()
        self._running.remove(worker)
        return status

    def _stop(self) -> None:
        try:
            for each in self._running:
                with contextlib.suppress(OSError):
                    each.pipe.send("stop")
            deadline = time.monotonic() + _GRACE_SECONDS
            while self._running and time.monotonic() < deadline:
                self._listen(stopping=True)
        finally:
            for each in list(self._running):
                self._end(each)


def _cause(status: int) -> str:
    if status < 0:
        return f"the process was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"the process exited with status {status}"
