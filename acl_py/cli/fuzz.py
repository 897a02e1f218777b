"""Fuzz the operators: check that what validate accepts runs and equals the reference.

Each failure is shrunk and saved as JSON for --replay. Exits 1 on a failure, and 2 on bad arguments.
"""

import argparse
import importlib
import json
import math
import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from acl_py.cli._input import cores, positive

if TYPE_CHECKING:
    from acl_py.testing.campaign.supervisor import Campaign

_SECONDS = 60
_LOG_SECONDS = 10  # between lines of progress, where there is no terminal to redraw


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seconds", type=positive(float), metavar="N", help=f"stop then ({_SECONDS}, or --count)")
    add("--count", type=positive(int), metavar="N", help="stop once N configurations have run")
    add("--seed", type=int, default=0, metavar="S", help="the same seed gives the same cases (0)")
    add("--op", action="append", metavar="NAME", help="only this operator; may be repeated")
    add("--workers", type=positive(int), metavar="N", help="processes (one for each core)")
    add("--device", metavar="NAME", help="gpu, cpu or part of a name (the default device)")
    add(
        "--batch",
        type=positive(int),
        default=250,
        metavar="N",
        help="the most cases for each compile (250)",
    )
    add(
        "--module",
        action="append",
        metavar="NAME",
        help="import it, for its kernels; may be repeated",
    )
    add("--json", type=Path, metavar="FILE", help="also write the report there")
    add(
        "--failures",
        type=Path,
        default=Path("fuzz-failures"),
        metavar="DIR",
        help="(fuzz-failures)",
    )
    add("--replay", type=Path, metavar="FILE", help="check one saved case, and nothing else")


def run(arguments: argparse.Namespace) -> int:
    try:
        _load(arguments.module or [])
        return _campaign(arguments) if arguments.replay is None else _replay(arguments)
    except (_UsageError, OSError) as error:
        print(f"acl-py fuzz: {error}", file=sys.stderr)
        return 2


class _UsageError(Exception):
    pass


def _load(modules: list[str]) -> None:
    if modules:
        sys.path.insert(0, os.getcwd())  # as `python -m` does, and a console script does not
    for module in modules:
        try:
            importlib.import_module(module)
        except (ImportError, TypeError, ValueError) as error:
            raise _UsageError(f"cannot import {module!r}: {error}") from None


def _replay(arguments: argparse.Namespace) -> int:
    from acl_py.testing import Case, Failure, check_case

    try:
        case = Case.from_dict(json.loads(arguments.replay.read_bytes()))
        report = check_case(case, device=arguments.device)
    except ValueError as error:
        raise _UsageError(f"{arguments.replay}: {error}") from None
    except Failure as failure:
        print(failure)
        return 1
    print(f"passed ({', '.join(report.outcomes)}): {case.config!r}")
    return 0


def _campaign(arguments: argparse.Namespace) -> int:
    try:
        importlib.import_module("hypothesis")
    except ImportError:
        raise _UsageError('it needs Hypothesis: run pip install ".[testing]" in a clone') from None
    from acl_py.runtime.device import as_device
    from acl_py.testing.campaign.supervisor import Campaign
    from acl_py.testing.campaign.worker import CampaignOptions, first_batch_for

    ops, modules = _operators(arguments.op), tuple(arguments.module or ())
    device = as_device(arguments.device)
    # A bad path must not cost a whole campaign.
    if arguments.json is not None:
        arguments.json.open("a").close()
    folder = arguments.failures.absolute()
    existing = next(each for each in (folder, *folder.parents) if each.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise _UsageError(f"cannot save failures in {folder}: name another with --failures")
    batches = arguments.batch, first_batch_for(arguments.count or 0, len(ops))
    campaign = Campaign(
        CampaignOptions(ops, modules, arguments.seed, arguments.device, *batches),
        arguments.failures,
        arguments.workers or cores(),
        arguments.seconds or (math.inf if arguments.count else _SECONDS),
        arguments.count or math.inf,
    )
    print(f"fuzzing on {device.name} ({device.driver}), seed {arguments.seed}", flush=True)
    _run_with_progress(campaign)
    report = {"device": device.name, "driver": device.driver, **campaign.to_dict()}
    if arguments.json is not None:
        arguments.json.write_text(json.dumps(report, indent=1) + "\n", "utf-8")
    _print_counts(report)
    flags = "".join(f" --module {module}" for module in modules)
    flags += f" --device {arguments.device!r}" if arguments.device else ""
    for saved in campaign.saved.values():
        print(f"\nFAILED ({saved.count} in all) {saved.failure}")
        print(f"  replay: acl-py fuzz{flags} --replay {saved.path}")
    print(f"\n{_summary(campaign)}")
    if idle := [op for op, counts in report["operators"].items() if not counts["ran"]]:
        print(f"no case ran of {', '.join(idle)}")
    elif any(counts["not_reached"] for counts in report["operators"].values()):
        print("some dtypes, attributes or variants were not reached: see above")
    if not campaign.distinct and not campaign.saved:
        print("acl-py fuzz: nothing ran in that time; give it more --seconds", file=sys.stderr)
    return int(bool(campaign.saved) or not campaign.distinct)


def _operators(asked: list[str] | None) -> tuple[str, ...]:
    from acl_py.kernels.core.kernel import KERNELS

    known = sorted(op for op, kind in KERNELS.items() if hasattr(kind, "cases"))
    for op in asked or ():
        if op not in known:
            problem = "has no `cases`" if op in KERNELS else "is unknown"
            raise _UsageError(f"the operator {op!r} {problem}; use one of {', '.join(known)}")
    return tuple(dict.fromkeys(asked or known))


def _summary(campaign: "Campaign") -> str:
    refused = sum(report.outcomes["refused"] for report in campaign.reports.values())
    return (
        f"{campaign.distinct:,} distinct configurations ran, {refused:,} were refused, "
        f"{campaign.failures:,} failed, in {campaign.elapsed:.0f} s"
    )


def _run_with_progress(campaign: "Campaign") -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    console, logged = Console(stderr=True), 0.0
    columns = (BarColumn(bar_width=12), "{task.description}")
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=1)

        def show() -> None:
            nonlocal logged
            done = max(campaign.elapsed / campaign.seconds, campaign.distinct / campaign.count)
            bar.update(task, completed=done, description=_summary(campaign))
            if bar.disable and campaign.elapsed - logged >= _LOG_SECONDS:
                logged = campaign.elapsed
                print(_summary(campaign), file=sys.stderr, flush=True)

        campaign.run(show)


def _print_counts(report: dict[str, Any]) -> None:
    import textwrap

    def counted(counts: dict[str, int], limits: Collection[str] = ()) -> list[str]:
        return [f"{name}{'(limit)' * (name in limits)}={n:,}" for name, n in counts.items()]

    def line(label: str, items: list[str]) -> None:
        start = f"  {label}:".ljust(19)
        options: dict[str, Any] = {"break_on_hyphens": False, "subsequent_indent": " " * 19}
        print(textwrap.fill("  ".join(items), 100, initial_indent=start, **options))

    for op, counts in report["operators"].items():
        print(f"\n{op}")
        line("cases", counted({key: counts[key] for key in report["total"]}))
        line("variants", counted(counts["variants"]))
        if counts["invariances"]:
            line("second calls", counted(counts["invariances"]))
        line("only violation", counted(counts["sole_violations"], counts["limits"]))
        if missed := counts["not_reached"]:
            line("not reached", [f"{name}={','.join(map(str, v))}" for name, v in missed.items()])
