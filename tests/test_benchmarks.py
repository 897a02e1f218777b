"""The benchmark's arithmetic and its checks. Nothing here depends on how long anything takes."""

import multiprocessing
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import attrs
import pytest

import acl_py as acl
from benchmarks import report, turns, workers
from benchmarks.__main__ import main
from benchmarks.case import Case, Idiom, Size
from benchmarks.peers import Peer
from benchmarks.results import WRONG, Run, Timing
from benchmarks.suites import planned_rows
from benchmarks.targets import TARGETED, verdicts
from benchmarks.workloads import WORKLOADS

BY_NAME = {workload.name: workload for workload in WORKLOADS}
TINY = ["--only", "scatter-rows-add", "--scale", "0.002", "--peers", "numpy"]


def run_with(ratios, kind="gpu"):
    """A run of every workload at half of the floor's speed, with a ratio of 4 unless given."""
    rows = [
        attrs.evolve(
            row,
            ours=Timing(1.0),
            floor=0.5,
            peers={"rival": Timing(ratios.get(row.name, 4.0)), "other": Timing(0.001)},
            rivals=["rival"],
        )
        for workload in WORKLOADS
        for row in planned_rows(workload, 1.0)
    ]
    return Run(
        command="", device="", kind=kind, driver="", host="", versions={}, copy_rate=1, rows=rows
    )


def outcomes(run):
    return {verdict.name: (round(verdict.value, 9), verdict.met) for verdict in verdicts(run)}


def tiny(name):
    case = BY_NAME[name].make(Size(1e-4))
    return case, case.reference()


def test_the_targets_cover_twenty_workloads():
    assert sum(workload.group in TARGETED for workload in WORKLOADS) == 20


def test_summary_takes_geometric_means_and_keeps_unordered_rows_apart():
    run = run_with({"search-long": 4 / 1024, "scatter-rows-add:unordered": 0.95})
    assert outcomes(run) == {
        "all twenty, geometric mean": (round(4 / 2**0.5, 9), True),
        "scatter, geometric mean": (4, True),
        "search, geometric mean": (1, False),
        "worst row": (4 / 1024, False),
        "worst unordered row": (0.95, True),
        "streaming, floor / time": (0.5, False),
    }


def test_a_cpu_has_its_own_targets():
    found = outcomes(run_with({}, kind="cpu"))
    assert found["search, geometric mean"] == (4, False)
    assert "streaming, floor / time" not in found


def test_summary_leaves_out_a_group_with_a_missing_or_wrong_row():
    run = run_with({})
    run.rows = [
        attrs.evolve(row, ours=Timing(error=WRONG)) if row.name == "lookup-last" else row
        for row in run.rows
        if row.name != "search-long"
    ]
    assert set(outcomes(run)) == {"scatter, geometric mean", "worst unordered row"}


def test_only_the_ordered_sum_is_exempt_from_the_cliff_limit():
    run = run_with({})
    times = {"scatter-rows-add:equal": 100.0, "scatter-rows-add:equal:unordered": 3.5}
    run.rows += [
        attrs.evolve(row, ours=Timing(times.get(row.name, 1.0)))
        for workload in WORKLOADS
        for cliff in workload.cliffs
        for row in planned_rows(workload, 1.0, cliff)
    ]
    assert outcomes(run)["scatter, worst cliff"] == (3.5, False)
    assert outcomes(run)["search, worst cliff"] == (1, True)


@pytest.mark.parametrize("name", ["scatter-rows-add", "scatter-rows-update"])
def test_another_order_passes_only_as_unordered_and_a_lost_update_never(name):
    case, expected = tiny(name)
    updates, indices, dst = case.operands
    backwards = attrs.evolve(case, operands=(updates[::-1], indices[::-1], dst)).reference()
    assert case.accepts(expected, backwards, ordered=False)
    assert not case.accepts(expected, backwards, ordered=True)
    backwards[indices[0, 0]] = dst[indices[0, 0]]
    assert not case.accepts(expected, backwards, ordered=False)


def test_a_peer_is_reported_by_its_fastest_right_idiom_or_by_its_error():
    case, expected = tiny("scatter-rows-add")
    right = Idiom("right", lambda xp, u, i, d: xp.add.at(d, i[:, 0], u))
    idle = Idiom("idle", lambda xp, u, i, d: None)
    broken = Idiom("broken", lambda xp, u, i, d: 1 / 0)

    def time(*idioms):
        operator = attrs.evolve(case.operator, idioms=lambda case: {"numpy": idioms})
        return Peer(on_cpu=True).time(attrs.evolve(case, operator=operator), expected)

    assert time(idle, broken, right).how == "right"
    assert time(idle) == Timing(how="idle", error=WRONG)
    assert time(broken).error.startswith("ZeroDivisionError")


@pytest.fixture
def no_large_copy(monkeypatch):
    monkeypatch.setattr("benchmarks.floor._CPU_BYTES", 2**16)
    monkeypatch.setattr("benchmarks.floor._GPU_BYTES", 2**16)


@pytest.mark.usefixtures("no_large_copy")
def test_a_tiny_run_is_saved_and_reported(tmp_path):
    result, page = tmp_path / "result.json", tmp_path / "page.md"
    assert main([*TINY, "--json", str(result)]) == 0
    run = Run.load(result)
    assert [row.name for row in run.rows] == ["scatter-rows-add", "scatter-rows-add:unordered"]
    assert all(row.ratio and row.floor and row.ours.how for row in run.rows)
    assert run.device == acl.Device.default().name

    page.write_text("above\n<!-- benchmarks:start -->\nstale\n<!-- benchmarks:end -->\nbelow\n")
    report.main([str(result), "--into", str(page)])
    text = page.read_text()
    assert text.startswith("above\n")
    assert text.endswith("\nbelow\n")
    assert "| scatter-rows-add |" in text
    assert "stale" not in text
    assert str(tmp_path) not in text


@pytest.mark.usefixtures("no_large_copy")
def test_a_wrong_result_of_ours_fails_the_run_and_gets_no_time(tmp_path, monkeypatch):
    monkeypatch.setattr(Case, "reference", lambda case: case.operands[-1] + 1)
    result = tmp_path / "result.json"
    assert main([*TINY, "--json", str(result)]) == 1
    assert {(row.ours.error, row.ours.seconds) for row in Run.load(result).rows} == {(WRONG, None)}


def _take_turns(log):
    for _ in range(5):
        with turns.shared.busy():
            _note(log, "busy")
            with turns.alone(), turns.alone():
                _note(log, "timing")
            _note(log, "busy")


def _note(log, state):
    for mark in "+-":
        with open(log, "a") as file:
            print(mark, state, file=file)
        time.sleep(0.002)


@pytest.mark.slow
def test_nothing_else_runs_while_one_process_times(tmp_path):
    context, log = multiprocessing.get_context("spawn"), tmp_path / "log"
    with ProcessPoolExecutor(3, context, workers._join, (turns.Turns(context), 1)) as pool:
        list(pool.map(_take_turns, [log] * 30))
    running = Counter()
    for mark, state in map(str.split, log.read_text().splitlines()):
        running[state] += 1 if mark == "+" else -1
        assert not running["timing"] or running.total() == 1
    assert log.read_text().count("+ timing") == 150
