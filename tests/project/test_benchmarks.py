"""The benchmark's arithmetic and its checks. Nothing here depends on how long anything takes."""

import multiprocessing
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import attrs
import numpy as np
import pyopencl as cl
import pytest

import acl_py as acl
from benchmarks import floor, report, turns, workers
from benchmarks.__main__ import main
from benchmarks.case import Case, Idiom, Size
from benchmarks.models import MODELS
from benchmarks.peers import Peer
from benchmarks.results import WRONG, Row, Run, Timing
from benchmarks.runner import Runner
from benchmarks.suites import Selection, planned_rows
from benchmarks.targets import LAYERS, TARGETED, verdicts
from benchmarks.workloads import WORKLOADS

BY_NAME = {workload.name: workload for workload in WORKLOADS}
TINY = ["--only", "scatter-rows-add", "--scale", "0.002", "--peers", "numpy"]


def run_with(ratios, kind="gpu", groups=TARGETED):
    """A run of some groups at half of the floor's speed, with a ratio of 4 unless given."""
    rows = [
        attrs.evolve(
            row,
            ours=Timing(1.0),
            floor=0.5,
            peers={"rival": Timing(ratios.get(row.name, 4.0)), "other": Timing(0.001)},
            rivals=["rival"],
        )
        for workload in WORKLOADS
        if workload.group in groups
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


def test_models_are_held_against_eager_and_against_the_fastest_peer():
    peers = {"torch": Timing(4.0), "torch-graph": Timing(0.5)}
    measured = {"ours": Timing(1.0), "peers": peers, "rivals": [*peers], "group": "models"}
    rows = [Row(suite="workloads", name=f"model-{name}-single", **measured) for name in MODELS]
    run = Run(command="", device="", kind="gpu", driver="", host="", versions={}, copy_rate=1)
    for kept, expected in ((rows, [(4.0, True), (0.5, False)]), (rows[1:], [])):
        found = verdicts(attrs.evolve(run, rows=kept))
        assert [(round(each.value, 9), each.met) for each in found] == expected


def test_the_faster_opencl_peer_has_a_column_and_a_target_of_its_own():
    run = run_with({}, groups=LAYERS)
    opencl = {"tinygrad": Timing(9.0), "clblast": Timing(1.1)}
    run.rows = [attrs.evolve(row, peers=row.peers | opencl) for row in run.rows]
    assert outcomes(run)["matrix product, worst against OpenCL"] == (1.1, False)
    assert "| matmul-odd |  | 1000 | 500 | 4000 | 4.00x | rival | 1.10x |" in report.render([run])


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


def test_the_page_gives_ratios_and_rivals_but_no_target_and_no_floor_on_a_cpu(tmp_path):
    gpu = report.render([run_with({"search-long": 4 / 1024})])
    assert "| search, geometric mean | 1.00x |" in gpu
    assert "| lookup-last |  | 1000 | 500 | 4000 | 4.00x | rival |" in gpu
    assert " met " not in gpu
    run_with({}, kind="cpu").save(tmp_path / "cpu.json")
    cpu = report.render([Run.load(tmp_path / "cpu.json")])
    assert "| lookup-last |  | 1000 | 4000 | 4.00x | rival |" in cpu
    assert "floor" not in cpu


def test_the_page_condenses_cliffs_sizes_and_host_costs_and_hides_no_error():
    def row(suite, name, milliseconds, **fields):
        ours = Timing(milliseconds / 1e3) if milliseconds else Timing(error=WRONG)
        return Row(suite=suite, name=name, group="a", ours=ours, **fields)

    numpy = {"peers": {"numpy": Timing(0.003)}, "round_trip": Timing(0.009)}
    rows = [
        row("workloads", "a", 1),
        row("cliffs", "a:padded", 3, nearest="a"),
        row("cliffs", "a:odd", 2, nearest="a"),
        row("cliffs", "a:equal", 50, nearest="a", exempt=True),
        row("cliffs", "a:sorted", None, nearest="a"),
        *(row("sweep", f"a:{n}", t, elements=n, **numpy) for n, t in ((1, 4), (10, 1), (100, 2))),
        row("host", "import", 50),
        row("host", "a:validate:acl", 0.04),
        row("host", "a:validate:ge", 0.02),
        row("host", "a:first-cold", 1500),
    ]
    lines = report.render([attrs.evolve(run_with({}), rows=rows)]).splitlines()
    assert [line for line in lines if line.startswith(("| a", "| import"))] == [
        "| a:sorted at 1 | acl_py  | wrong result |",
        "| a:padded | 3.00 | 3.00x |",
        "| a:equal | 50.0 | 50.00x |",
        "| a | 4.00 | 2.00 | 3.00 | 10 | none |",
        "| a | - | 40.0 | - | - | 1500 | - |",
        "| import | 50000 |",
    ]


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
        return Peer(acl.Device.default()).time(attrs.evolve(case, operator=operator), expected)

    assert time(idle, broken, right).how == "right"
    assert time(idle) == Timing(how="idle", error=WRONG)
    assert time(broken).error.startswith("ZeroDivisionError")


@pytest.fixture
def no_large_copy(monkeypatch):
    monkeypatch.setattr("benchmarks.floor._BYTES", 2**16)


@pytest.mark.usefixtures("no_large_copy")
def test_the_copy_rate_counts_the_bytes_read_and_written(monkeypatch):
    monkeypatch.setattr(floor, "measure", lambda launch, wait: 0.5)
    assert floor.copy_rate(acl.Device.default()) == 4 * 2**16


@pytest.mark.usefixtures("no_large_copy")
def test_a_tiny_run_is_saved_and_reported(tmp_path):
    result, page = tmp_path / "result.json", tmp_path / "page.md"
    assert main([*TINY, "--json", str(result)]) == 0
    run = Run.load(result)
    assert [row.name for row in run.rows] == ["scatter-rows-add", "scatter-rows-add:unordered"]
    assert all(row.ratio and row.ours.how for row in run.rows)
    assert {bool(row.floor) for row in run.rows} == {run.kind != "cpu"}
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


def test_each_family_of_layers_has_its_own_summary_between_its_own_markers(tmp_path):
    result, page = tmp_path / "result.json", tmp_path / "page.md"
    run_with({"sort-long": 0.25}, groups=LAYERS).save(result)
    older = "<!-- benchmarks:start -->\nolder\n<!-- benchmarks:end -->\n"
    page.write_text(older + "<!-- layers:start -->\n<!-- layers:end -->\n")
    report.main([str(result), "--marker", "layers", "--into", str(page)])
    text = page.read_text()
    assert text.startswith(older)
    assert "| sort, geometric mean | 1.00x |\n| sort, worst row | 0.25x |" in text
    assert text.count(", geometric mean | 4.00x") == text.count(", worst row | 4.00x") == 4


def test_a_peers_layer_may_differ_by_rounding_and_ours_by_nothing():
    case = BY_NAME["matmul-square"].make(Size(1e-3))
    lhs, rhs, _ = case.operands
    expected = (lhs.astype("float64") @ rhs).astype("float32")
    assert case.accepts(expected, lhs @ rhs, ordered=False)
    assert not case.accepts(expected, np.nextafter(expected, 0), ordered=True)
    as_tf32 = (lhs.view("u4") & 0xFFFFE000).view("f4")
    assert not case.accepts(expected, as_tf32 @ rhs, ordered=False)
    assert not case.accepts(expected, expected * np.nan, ordered=False)


def layer_rows(*names, copy_rate=None):
    tasks = Selection(("workloads",), names, ()).tasks(1e-4, on_cpu=False)
    return list(
        Runner(acl.Device.default(), copy_rate, {"numpy": Peer(acl.Device.default())}).run(tasks)
    )


@pytest.mark.slow
def test_layers_have_their_rivals_and_floors(monkeypatch):
    monkeypatch.setattr("benchmarks.runner.fma_rate", lambda device: 1)
    rows = layer_rows("matmul-square", "conv-3x3-7-single", "int8-square", "sort-rows", copy_rate=2)
    assert [(row.our_errors, row.rival, row.floor) for row in rows] == [
        ([], "numpy", 41**3),
        ([], None, 7 * 7 * 512 * 512 * 9),
        ([], "own float32", None),
        ([], "numpy", 2 * 1024 * 16 / 2),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("place", "change", "error"),
    [((-1, -1), 1e-5, "differs from the reference"), ((0, -1), 1, WRONG)],
    ids=["in a window", "outside the windows"],
)
def test_a_wrong_element_of_a_layer_is_found(monkeypatch, place, change, error):
    run_op = acl.MatMulKernel.run_op

    def faulty(kernel, lhs, rhs, dst):
        run_op(kernel, lhs, rhs, dst)
        values = dst.numpy()
        values[place] += change
        dst.to_pyopencl().set(values)
        return cl.enqueue_marker(dst.device.queue)

    monkeypatch.setattr(acl.MatMulKernel, "run_op", faulty)
    (row,) = layer_rows("matmul-square")
    assert error in row.ours.error


@pytest.mark.slow
def test_the_fma_rate_counts_every_step_of_every_chain(monkeypatch):
    monkeypatch.setattr(floor, "_FMA_ITEMS", 4)
    monkeypatch.setattr(floor, "measure", lambda launch, wait: 0.5)
    assert floor.fma_rate.__wrapped__(acl.Device.default()) == 2 * 4 * 4096 * 8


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
