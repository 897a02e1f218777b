"""Time acl_py beside its peers, and check every result. Exits with 1 if one of ours is wrong."""

import argparse
import functools
import itertools
import math
import platform
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pyopencl as cl
import rich.box
import rich.table
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

import acl_py as acl
from benchmarks import tables, timing, workers
from benchmarks.case import CORES
from benchmarks.floor import copy_rate
from benchmarks.host import host_rows, model_host_rows
from benchmarks.libraries import PEERS, open_peers
from benchmarks.models import MODELS, model_rows
from benchmarks.peers import Peer
from benchmarks.results import Row, Run
from benchmarks.runner import Runner
from benchmarks.suites import SUITES, Selection, sweep_tasks

_PLAIN_WIDTH = 132


def _scale(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"a scale must be a positive number, got {text}")
    return float(text)


def _count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1, got {text}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--suite", nargs="+", choices=SUITES, default=SUITES[:1], help="default: workloads")
    add("--device", metavar="NAME", help="part of a device's name, or gpu or cpu")
    add("--json", type=Path, metavar="FILE", help="save the results here, after every row")
    add(
        "--only",
        nargs="+",
        default=["*"],
        metavar="PATTERN",
        help="rows whose name contains one of these; * and ? are wildcards",
    )
    add("--skip", nargs="+", default=[], metavar="PATTERN", help="rows to leave out")
    add(
        "--peers",
        nargs="+",
        choices=[*PEERS, "none"],
        help="default: numpy and torch on a CPU, and torch, jax and cupy on a GPU, where installed",
    )
    add(
        "--scale",
        nargs="+",
        type=_scale,
        default=[1.0],
        help="multiply the outer sizes, which on a CPU start at a sixteenth; "
        "the sweep ends at ten million elements times the largest scale",
    )
    add(
        "--variants",
        nargs="*",
        metavar="PATTERN",
        help="also time every capable variant, or those that match",
    )
    add(
        "--rounds",
        type=_count,
        default=timing.rounds,
        help="time each row in turn with what it is compared with, this often; for a noisy host",
    )
    add(
        "--jobs",
        type=_count,
        default=1,
        help="processes that prepare, compile and check workloads; all pause while one times",
    )
    return parser


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def _start(
    command: str, device: acl.Device, peers: Mapping[str, Peer], absent: dict[str, str]
) -> Run:
    libraries = [np, *(peer.library for peer in peers.values())]
    return Run(
        command=command,
        device=device.name,
        kind=device.kind,
        driver=device.driver,
        host=f"{_processor()}, {CORES} cores, {platform.system()}",
        versions={"Python": platform.python_version(), "pyopencl": cl.VERSION_TEXT}
        | {
            library.__name__: str(
                getattr(library, "__version__", None) or version(library.__name__)
            )
            for library in libraries
        },
        copy_rate=None if device.kind == "cpu" else copy_rate(device),
        absent_peers=absent,
    )


def _show(console: Console, shown: Iterable[tables.Table]) -> None:
    for table in shown:
        if not table.rows:
            continue
        box = rich.box.SIMPLE_HEAD if console.is_terminal else None
        grid = rich.table.Table(box=box, show_edge=False, pad_edge=False, collapse_padding=True)
        for heading in table.headings:
            side: rich.console.JustifyMethod = "left" if table.is_text(heading) else "right"
            grid.add_column(heading, justify=side, overflow="fold")
        for row in table.rows:
            bad = {tables.NOT_MET, "wrong", "failed"} & set(row.values())
            grid.add_row(*row.values(), style="red" if bad else None)
        console.print(f"\n{table.title}", style="bold")
        console.print(grid)


def _collect(
    console: Console, run: Run, path: Path | None, rows: Iterable[Row], total: int | None
) -> None:
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    # A bar that redrew itself would do so from a thread, while we time.
    with Progress(
        *columns,
        console=console,
        auto_refresh=False,
        transient=True,
        disable=not console.is_terminal,
    ) as progress:
        bar = progress.add_task("preparing data", total=total)
        for row in rows:
            run.rows.append(row)
            if path:
                run.save(path)
            progress.update(bar, advance=1, description=f"{row.name:40}", refresh=True)


def main(argv: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    command = f"{parser.prog} {shlex.join(argv)}".strip()
    if options.json:
        if not options.json.parent.is_dir():
            parser.error(f"--json: there is no folder {options.json.parent}")
        # The command is published, and the folder means nothing to a reader.
        command = command.replace(str(options.json), options.json.name)
    try:
        device = acl.Device.find(options.device) if options.device else acl.Device.default()
    except acl.DeviceError as error:
        parser.error(str(error))
    on_cpu, timing.rounds = device.kind == "cpu", options.rounds

    selection = Selection(tuple(options.suite), tuple(options.only), tuple(options.skip))
    wanted = selection.wanted
    scaled = {scale: selection.tasks(scale, on_cpu) for scale in options.scale}
    sweep = list(sweep_tasks(wanted, max(options.scale))) if "sweep" in options.suite else []
    if not (sweep or any(scaled.values()) or {"host", "models"} & {*options.suite}):
        parser.error("no row matches")
    peers, absent = open_peers(options.peers, device) if "workloads" in options.suite else ({}, {})
    if "models" in options.suite and "workloads" not in options.suite:  # they bring their own
        peers, _ = open_peers(["torch", *(options.peers or ())], device)
    variants = [] if options.variants is None else options.variants or ["*"]

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _PLAIN_WIDTH
    run = _start(command, device, peers, absent)
    console.print(*tables.setting(run), sep="\n")
    collect = functools.partial(_collect, console, run, options.json)
    tasks = [task for each in scaled.values() for task in each]
    models = [*MODELS] * ("models" in options.suite)
    if options.jobs > 1:
        orders = workers.Orders(selection, options.device, run.copy_rate, (*peers,), (*variants,))
        numbered = [(scale, at) for scale, each in scaled.items() for at in range(len(each))]
        rows = workers.run(orders, [*numbered, *models], options.jobs)
    else:
        rows = itertools.chain(
            Runner(device, run.copy_rate, peers, variants).run(tasks),
            *(model_rows(name, device, wanted, peers.get("tinygrad")) for name in models),
        )
    collect(rows, None if models else sum(map(len, tasks)))
    for scale in run.scales or scaled:
        _show(console, tables.scale_tables(run, scale))
    if sweep:
        numpy = {"numpy": Peer(device)}
        collect(Runner(device, run.copy_rate, numpy, variants).run(sweep), len(sweep))
        _show(console, tables.sweep_tables(run))
    if "host" in options.suite:
        collect(host_rows(device, options.device, wanted), None)
    if "models" in options.suite:
        collect(model_host_rows(device, options.device, wanted), None)
    _show(console, tables.host_tables(run))
    _show(console, tables.closing_tables(run))
    return int(any(row.our_errors for row in run.rows))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
