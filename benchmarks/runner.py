"""Turns planned rows into measured ones."""

import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import attrs

import acl_py as acl
from benchmarks import timing
from benchmarks.case import CORES, Array, Case
from benchmarks.floor import fma_rate
from benchmarks.ours import Resident, attempt, time_round_trip
from benchmarks.peers import OwnFloat32, Peer
from benchmarks.results import APART, WRONG, Row, Timing
from benchmarks.suites import Task, matches

# Each prepared task holds up to a gigabyte.
_WAVE = min(2 * CORES, 24)
_CLOSE = 2.5  # a peer within this factor of the fastest might be the fastest in another round


@attrs.frozen
class _Prepared:
    case: Case
    expected: Array
    least_bytes: int


def _prepare(task: Task, device: acl.Device) -> _Prepared:
    case = task.make()
    return _Prepared(case, case.expected(device), case.operator.least_bytes(case))


@attrs.frozen
class Runner:
    """`variants` holds patterns: each capable variant that matches one is timed as well."""

    device: acl.Device
    copy_rate: float | None
    peers: Mapping[str, Peer]
    variants: Sequence[str] = ()
    _recent: dict[str, timing.Timer] = attrs.field(factory=dict, init=False)

    @property
    def _all_peers(self) -> dict[str, Peer]:
        return {**self.peers, "own float32": OwnFloat32(self.device)}

    def run(self, tasks: Sequence[Task]) -> Iterator[Row]:
        """Prepare several tasks on all cores, then time them with nothing else running."""
        for start in range(0, len(tasks), _WAVE):
            wave = tasks[start : start + _WAVE]
            with ThreadPoolExecutor(CORES) as pool:
                futures = [pool.submit(_prepare, task, self.device) for task in wave]
            for task in wave:
                yield from self._task(task, futures.pop(0))

    def _task(self, task: Task, future: Future[_Prepared]) -> Iterator[Row]:
        peers = functools.cache(lambda: self._peers(future.result()) if task.with_peers else {})
        for layout, rows in task.rows.items():
            resident = None
            for row in rows:
                try:
                    data = future.result()
                    resident = resident or Resident(data.case, data.expected, self.device, layout)
                    row = self._ours(row, data, resident)
                except Exception as error:
                    yield attrs.evolve(row, ours=Timing.failed(error))
                else:
                    if row.suite != "cliffs":
                        row = self._beside(row, data.case, peers())
                    yield self._in_rounds(row, data, resident)

    def _ours(self, row: Row, data: _Prepared, resident: Resident) -> Row:
        kernel = resident.configure(ordered=row.ordered)
        plan = kernel.explain()

        def time(name: str, build: Callable[[], Any]) -> Timing:
            return attempt(lambda: resident.time_kernel(build(), ordered=row.ordered), name)

        ours = time(plan.variant, lambda: kernel)
        variants = {
            name: ours
            if name == plan.variant
            else time(name, functools.partial(kernel.with_variant, name))
            for name in plan.capable
            if matches(name, self.variants)
        }
        round_trip = functools.partial(time_round_trip, data.case, data.expected, self.device)
        return attrs.evolve(
            row,
            operands=str(data.case),
            ours=ours,
            floor=self._floor(data),
            scratch_bytes=plan.scratch_bytes,
            variants=variants,
            round_trip=attempt(round_trip, "round trip") if row.suite == "sweep" else None,
        )

    def _floor(self, data: _Prepared) -> float | None:
        if self.copy_rate is None or (fmas := data.case.fmas) is None:
            return None
        return max(data.least_bytes / self.copy_rate, fmas and fmas / fma_rate(self.device))

    def _in_rounds(self, row: Row, data: _Prepared, resident: Resident) -> Row:
        """Time a row in turn with what it is compared with: close rivals, and its nearest row."""
        if timing.rounds == 1 or row.our_errors:
            return row
        times = {name: row.peers[name].seconds or math.inf for name in row.rivals}
        close = [name for name in times if times[name] < _CLOSE * min(times.values())]
        kernel = resident.configure(ordered=row.ordered)
        timers: dict[str, timing.Timer] = {
            "ours": functools.partial(resident.time_kernel, kernel, ordered=row.ordered)
        }
        if row.nearest in self._recent:
            timers["nearest"] = self._recent[row.nearest]
        for name in close:
            peer, idiom = self._all_peers[name], row.peers[name].how
            timers[name] = functools.partial(peer.time, data.case, data.expected, idiom)
        if row.suite != "cliffs":
            if row.ordered:  # an unordered twin comes straight after
                self._recent.clear()
            self._recent[row.name] = timers["ours"]
        medians = timing.in_turn(timers)
        ours, nearest = medians.pop("ours"), medians.pop("nearest", Timing())
        return attrs.evolve(row, ours=ours, baseline=nearest.seconds, peers=row.peers | medians)

    def _peers(self, data: _Prepared) -> dict[str, Timing]:
        timings = {
            name: peer.time(data.case, data.expected) for name, peer in self._all_peers.items()
        }
        return {name: each for name, each in timings.items() if each}

    def _beside(self, row: Row, case: Case, peers: dict[str, Timing]) -> Row:
        promises_order = row.ordered and case.any_order is not None
        rivals = [name for name in peers if self._all_peers[name].repeatable or not promises_order]
        rivals = [name for name in rivals if name not in APART]
        errors = {each.error for each in peers.values()}
        if case.checked_by_peers and WRONG in errors and None not in errors:
            row = attrs.evolve(row, ours=Timing(how=row.ours.how, error=WRONG))
        return attrs.evolve(row, peers=peers, rivals=rivals)
