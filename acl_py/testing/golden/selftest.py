"""Running an operator's golden cases on a device."""

from __future__ import annotations

import contextlib
import multiprocessing
import signal
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import TYPE_CHECKING, Any

import attrs

from acl_py.kernels.core import selector
from acl_py.kernels.core.kernel import KERNELS
from acl_py.kernels.core.variant import Prelude, Variant
from acl_py.runtime.commands import Build
from acl_py.testing import signature
from acl_py.testing.case import Case, Failure
from acl_py.testing.check.runs import run_once
from acl_py.testing.golden.records import GoldenCase, golden_cases
from acl_py.testing.signature import broken
from acl_py.validate import DeviceInfo, ValidationError
from acl_py.validate.config import validate

if TYPE_CHECKING:
    from acl_py.runtime.device import Device

_CASES_FOR_A_PROGRAM = 12  # in a short run, of an operator that does float arithmetic


@attrs.define
class OperatorResult:
    """What the golden cases of one operator showed.

    Attributes:
        agreed: By variant, the cases that gave their digests.
        refused: By the id of a device rule, the cases that it refused.
        failures: One for each case and variant that differed, or raised.
    """

    op: str
    agreed: Counter[str] = attrs.field(factory=Counter)
    refused: Counter[str] = attrs.field(factory=Counter)
    failures: list[Failure] = attrs.field(factory=list)


def check_operator(op: str, device: Device | str | None, everything: bool) -> OperatorResult:
    """Run each variant that the device could select.

    Compiling takes the time. So unless `everything` is asked for, a variant gets the first case
    that it can run, and all that need no other program. Float arithmetic gets a few programs more,
    for the earliest cases that have not run.
    """
    from acl_py.runtime.device import as_device

    target, result, cases = as_device(device), OperatorResult(op), golden_cases(KERNELS[op])
    compiled: set[Build] = set()
    tried: set[Variant] = set()
    spare = len(cases) // _CASES_FOR_A_PROGRAM * bool(KERNELS[op].config_type.device_rules)
    for case in cases:
        if not (status := validate(case.config, target.info)):
            result.refused.update(broken(status))
            continue
        runs = dict(_selectable(case, target.info))
        chosen = [v for v in runs if everything or v not in tried or runs[v] <= compiled]
        if spare and not chosen:
            chosen, spare = [next(iter(runs))], spare - 1
        for variant in chosen:
            compiled |= runs[variant]
            try:
                if not _agrees(case, variant.name, target):
                    continue
                result.agreed[variant.name] += 1
            except Failure as failure:
                result.failures.append(failure)
            tried.add(variant)
    return result


def check_operators(
    ops: Sequence[str], device: str | None, everything: bool, workers: int
) -> Iterator[OperatorResult]:
    """As each ends, in other processes, so that a driver's crash is one more failure."""
    left = list(ops)
    with _pool(workers) as pool, contextlib.suppress(BrokenProcessPool):
        for done in as_completed(pool.submit(check_operator, op, device, everything) for op in ops):
            left.remove((result := done.result()).op)
            yield result
    if len(ops) == 1 and left:
        example = Case(KERNELS[ops[0]].cases.example)
        yield OperatorResult(ops[0], failures=[Failure("crash", "its process died", example)])
        return
    for op in left:  # each alone, to learn which it was
        yield from check_operators([op], device, everything, 1)


@contextlib.contextmanager
def _pool(workers: int) -> Iterator[ProcessPoolExecutor]:
    context = multiprocessing.get_context("spawn")  # OpenCL does not survive a fork
    pool = ProcessPoolExecutor(workers, context, _end_at_ctrl_c)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _end_at_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _selectable(case: GoldenCase, device: DeviceInfo) -> Iterator[tuple[Variant, set[Build]]]:
    """Each variant that suits the device and can run the case, best first, with its programs."""
    kernel, job = case.kernel, signature.job_of(case.config, device)
    before: list[Prelude] = [*kernel.preludes, *filter(None, [kernel.guard])]
    for candidate in sorted(selector.weigh(kernel.variants, job), key=lambda each: each.cost):
        if candidate.suited and not candidate.objections:
            steps: list[Any] = [candidate.variant, *(s for s in before if s.applies(case.config))]
            yield candidate.variant, {each.build(job) for step in steps for each in step.programs}


def _agrees(golden: GoldenCase, variant: str, device: Device) -> bool:
    """Raises Failure unless it does. False if the compiled variant is beyond the device."""
    kernel, config = golden.kernel, golden.config
    for style, digest in golden.digests.items():
        case = Case(config, arrays := golden.arrays(style), variant=variant)
        try:
            outputs = run_once(kernel, case, device)
        except Exception as error:
            is_limit = isinstance(error, ValidationError) and all(
                rule.startswith("variant.") for rule in broken(error.status)
            )
            if is_limit and variant != kernel.variants[-1].name:
                return False
            raise Failure.of(error, "run", case) from None
        if outputs is None:
            return False
        if golden.digest(outputs) == digest:
            continue
        if isinstance(expected := golden.answer(style), Exception) or (
            golden.digest(expected) != digest
        ):
            detail = f"on {style} values, this machine's NumPy reference differs from it too"
            raise Failure("equals-digest", detail, case)
        # Some calls promise less than one result, such as a scatter in any order.
        if problem := signature.mismatch(kernel, config, arrays, outputs, expected):
            raise Failure("equals-digest", f"on {style} values, {problem}", case)
    return True
