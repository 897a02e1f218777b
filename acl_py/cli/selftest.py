"""Check that this device gives the recorded bits, in about a minute.

It runs every operator's golden cases, on each variant that the device could select. A call that a
device rule refuses is no difference. Exits 0 if all agree, 1 if any differs or nothing ran, and 2
on bad arguments or with no device.
"""

import argparse
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from acl_py.cli._input import cores, positive
from acl_py.cli._output import complain, say
from acl_py.runtime.errors import DeviceError

if TYPE_CHECKING:
    from acl_py.testing.case import Failure
    from acl_py.testing.golden.selftest import OperatorResult

_MOST_WORKERS = 8  # each opens the device


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--device", metavar="NAME", help="gpu, cpu or part of a name (the default device)")
    add("--all", action="store_true", help="every dtype, operation and mode, which takes longer")
    add("--op", action="append", metavar="NAME", help="only this operator; may be repeated")
    add("--workers", type=positive(int), metavar="N", help="processes (one for each core, up to 8)")
    add("--failures", type=Path, metavar="DIR", help="save each case that differs there")


def run(arguments: argparse.Namespace) -> int:
    try:
        return _selftest(arguments)
    except (DeviceError, OSError, ValueError) as error:
        return complain(str(error))
    except KeyboardInterrupt:
        say("interrupted")
        return 1


def _selftest(arguments: argparse.Namespace) -> int:
    from acl_py.runtime.device import as_device
    from acl_py.testing.golden.records import shipped_operators
    from acl_py.testing.golden.selftest import check_operators

    known = shipped_operators()
    ops = list(dict.fromkeys(arguments.op or known))
    if unknown := [op for op in ops if op not in known]:
        raise ValueError(f"the operator {unknown[0]!r} is unknown; use one of {', '.join(known)}")
    if arguments.failures is not None:
        arguments.failures.mkdir(parents=True, exist_ok=True)
    device = as_device(arguments.device)
    say(f"testing {device.name} ({device.driver})")
    workers = min(arguments.workers or min(cores(), _MOST_WORKERS), len(ops))
    ops.sort(key=lambda op: -len(known[op].variants))  # the slowest first, so that none ends late
    results = []
    for result in check_operators(ops, arguments.device, arguments.all, workers):
        results.append(result)
        say(f"[{len(results):>2}/{len(ops)}] {result.op:<{max(map(len, ops))}}  {_verdict(result)}")

    failures = [failure for result in results for failure in result.failures]
    for number, failure in enumerate(failures, 1):
        _show(failure, number, arguments)
    agreed = sum(result.agreed.total() for result in results)
    say(f"\n{agreed:,} runs gave the recorded bits, and {len(failures):,} did not")
    if refused := sum((result.refused for result in results), Counter[str]()):
        say(f"cases that this device is refused, and so cannot get wrong: {_counts(refused)}")
    if failures and arguments.failures is None:
        say("To save the cases, run again with --failures DIR.")
    if failures:
        say("Please report this output, with that of `acl-py devices` and `acl-py --version`.")
    is_missing = any(not (r.agreed.total() or r.refused or r.failures) for r in results)
    return int(bool(failures) or is_missing or not agreed)


def _verdict(result: "OperatorResult") -> str:
    differing = Counter(failure.case.variant or failure.property for failure in result.failures)
    parts = {"DIFFERS": differing, "agrees": result.agreed, "refused": result.refused}
    said = [f"{label}: {_counts(counts)}" for label, counts in parts.items() if counts]
    return "; ".join(said) or "NOTHING RAN: it has no golden cases"


def _counts(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items())


def _show(failure: "Failure", number: int, arguments: argparse.Namespace) -> None:
    op, variant = failure.case.config.op, failure.case.variant
    if variant is None:
        say(f"\n{op}: {failure.property}: {failure.detail}")
        return
    say(f"\n{op}, variant {variant}: {failure.detail}\n  {failure.case.config!r}")
    if arguments.failures is not None:
        failure.save(path := arguments.failures / f"{op}-{variant}-{number}.json")
        flags = f" --device {arguments.device!r}" if arguments.device else ""
        say(f"  replay: acl-py fuzz{flags} --replay {path}")
