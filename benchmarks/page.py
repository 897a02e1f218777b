"""The tables of docs/performance.md: what a user needs of a run, in a few lines."""

from collections.abc import Iterator, Sequence

from benchmarks.results import TF32, Row, Run, Timing
from benchmarks.tables import Table, duration, error_table, lead, times
from benchmarks.targets import pays_from, verdicts

_MICROSECONDS = 1e-6


def tables(run: Run, scales: Sequence[float] | None) -> Iterator[Table]:
    yield error_table(run)
    yield _summary(run)
    for scale in run.scales:
        if scales is None or scale in scales:
            yield _workloads(run, scale)
            yield _cliffs(run, scale)
    yield _sizes(run)
    yield from _host(run)


def _summary(run: Run) -> Table:
    cells: dict[str, dict[str, str]] = {}
    if any(row.peers for row in run.select("workloads")):
        for each in verdicts(run):
            if not each.at_most:
                row = cells.setdefault(each.name, {"ratio": each.name})
                row[f"scale {each.scale:g}"] = times(each.value)
    return Table("Summary", list(cells.values()))


def _workloads(run: Run, scale: float) -> Table:
    rows = run.select("workloads", scale)
    if run.select("cliffs", scale):  # those without peers were timed only for the cliffs' sake
        rows = [row for row in rows if row.peers]

    def cells(row: Row) -> dict[str, str]:
        rival = row.peers.get(row.rival or "")
        return {
            "row": row.name,
            "operands": row.operands if row.ordered else "",
            **lead(run, row),
            "peer": duration(rival),
            "ratio": times(row.ratio),
            "which peer": row.rival or "-",
            **({"against OpenCL": times(row.opencl_ratio)} if row.opencl_ratio else {}),
            **({"with TF32": duration(row.peers[TF32])} if TF32 in row.peers else {}),
        }

    title = f"Workloads at scale {scale:g} (ms)"
    return Table(title, list(map(cells, rows)), ("operands", "which peer"))


def _cliffs(run: Run, scale: float) -> Table:
    rows, worst = run.select("cliffs", scale), {}
    for row in sorted(rows, key=lambda row: run.slowdown(row) or 0):
        worst[row.group, row.exempt] = row
    cells = [
        {"row": row.name, "ours": duration(row.ours), "slowdown": times(run.slowdown(row))}
        for row in rows
        if worst[row.group, row.exempt] is row
    ]
    title = f"Of {len(rows)} awkward inputs at scale {scale:g}, the worst for each operator (ms)"
    return Table(title, cells)


def _sizes(run: Run) -> Table:
    rows, cells = run.select("sweep"), []
    for name in dict.fromkeys(row.group for row in rows):
        series = [row for row in rows if row.group == name]
        first, last = series[0], series[-1]
        resident = pays_from(series, lambda row: row.ours)
        round_trip = pays_from(series, lambda row: row.round_trip)
        cells.append(
            {
                "series": name,
                f"ours at {first.elements:,}": duration(first.ours),
                f"ours at {last.elements:,}": duration(last.ours),
                f"NumPy at {last.elements:,}": duration(last.peers.get("numpy")),
                "beats NumPy from": f"{resident:,}" if resident else "none",
                "with copies, from": f"{round_trip:,}" if round_trip else "none",
            }
        )
    return Table("Sizes, in elements (ms)", cells)


def _host(run: Run) -> Iterator[Table]:
    steps: dict[str, dict[str, Timing]] = {}
    for row in sorted(run.select("host"), key=lambda row: row.ours.seconds or 0):
        name, _, step = row.name.partition(":")
        steps.setdefault(name, {})["slowest profile" if ":" in step else step] = row.ours
    names = dict.fromkeys(row.name.partition(":")[0] for row in run.select("host"))
    short = ("validate", "slowest profile", "run_op", "function")
    cells = [
        {"operator": name}
        | {step: duration(steps[name].get(step), _MICROSECONDS) for step in short}
        | {f"{step} (ms)": duration(steps[name].get(step)) for step in ("first-cold", "first-warm")}
        for name in names
        if "" not in steps[name]
    ]
    yield Table("Host costs (microseconds)", cells)
    alone = {name: duration(steps[name][""], _MICROSECONDS) for name in names if "" in steps[name]}
    yield Table(
        "For any operator (microseconds)", [{"row": n, "ours": t} for n, t in alone.items()]
    )
