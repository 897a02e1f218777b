"""Runs the workloads, cliffs and models in several processes, which take turns to time."""

import functools
import multiprocessing
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor

import attrs

import acl_py as acl
from benchmarks import timing, turns
from benchmarks.libraries import open_peers
from benchmarks.models import model_rows
from benchmarks.results import Row
from benchmarks.runner import Runner
from benchmarks.suites import Selection


@attrs.frozen
class Orders:
    """All that another process needs to make the same tasks and the same Runner."""

    selection: Selection
    device: str | None
    copy_rate: float | None
    peers: tuple[str, ...]
    variants: tuple[str, ...]


def run(orders: Orders, tasks: Sequence[tuple[float, int] | str], jobs: int) -> Iterator[Row]:
    """The rows of each task in order. It is a scale and a number at that scale, or a model."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(jobs, context, _join, (turns.Turns(context), timing.rounds)) as pool:
        for rows in pool.map(functools.partial(_run_one, orders), tasks):
            yield from rows


def _join(shared: turns.Turns, rounds: int) -> None:
    turns.shared, timing.rounds = shared, rounds


@functools.cache
def _runner(orders: Orders) -> Runner:
    device = acl.Device.find(orders.device) if orders.device else acl.Device.default()
    peers, absent = open_peers(list(orders.peers), device)
    if lost := [f"{name}: {absent[name]}" for name in orders.peers if name not in peers]:
        raise RuntimeError(f"a worker could not load {'; '.join(lost)}. Try fewer --jobs")
    return Runner(device, orders.copy_rate, peers, orders.variants)


def _run_one(orders: Orders, task: tuple[float, int] | str) -> list[Row]:
    assert turns.shared
    with turns.shared.busy():
        runner = _runner(orders)
        if isinstance(task, str):
            tinygrad = runner.peers.get("tinygrad")
            return list(model_rows(task, runner.device, orders.selection.wanted, tinygrad))
        scale, number = task
        return list(
            runner.run([orders.selection.tasks(scale, runner.device.kind == "cpu")[number]])
        )
