"""The properties of a run."""

from __future__ import annotations

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np

from acl_py.kernels.core.cases import Arrays
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.variant import find_variant
from acl_py.tensor_info import TensorInfo
from acl_py.testing import signature
from acl_py.testing.bitwise import bits, describe, differing
from acl_py.testing.case import Case, Failure
from acl_py.testing.check.guarded import Guarded, elements_of
from acl_py.testing.check.invariance import RelatedCall, row_alone, with_zero_terms
from acl_py.testing.signature import Answer, KernelType, broken, capable
from acl_py.validate import Config, Status, ValidationError
from acl_py.validate.config import validate

if TYPE_CHECKING:
    from acl_py.runtime.device import Device
    from acl_py.runtime.tensor import Tensor


class _Run(NamedTuple):
    label: str
    variant: str | None
    kernel: Kernel[Any]
    outputs: dict[str, Guarded]


class CaseRunner:
    """Runs one case in every way that it asks for, and judges the results."""

    def __init__(self, kind: KernelType, case: Case, device: Device) -> None:
        self._kind, self._case, self._device = kind, case, device
        self._config = case.config.resolved()

    def accepted(self, arrays: Arrays, expected: Answer, *, dynamic: bool) -> list[str]:
        """Returns the variants that were forced."""
        case, kind, device = self._case, self._kind, self._device
        results = {} if isinstance(expected, Exception) else expected
        # An output that is not read starts wrong in every element.
        start = {name: np.asarray(~bits(each)).view(each.dtype) for name, each in results.items()}
        start |= arrays

        def upload(infos: Mapping[str, TensorInfo]) -> dict[str, Guarded]:
            return {n: Guarded(info, start.get(n), device=device) for n, info in infos.items()}

        inputs = upload(signature.inputs(self._config))
        first = upload(outputs := signature.outputs(self._config))
        placed = self._config.replace(
            **{n: each.tensor.info for n, each in (inputs | first).items()}
        )

        kernels: list[tuple[str, str | None, Kernel[Any]]] = []
        if case.variant is None:
            # Configured as a caller would, so that run_op meets other offsets and plans anew.
            given = case.dynamic_config if dynamic else case.config
            kernels.append(("the selector's choice", None, kind.from_config(given, device=device)))
        names = capable(kind, placed, device.info, case.wide)
        if case.variant is not None:  # a saved case may hold a variant's former name
            named = find_variant(kind.variants, case.variant)
            names = [name for name in names if named and name == named.name]
        if not names:
            raise Failure("variant-is-capable", f"{case.variant!r} cannot run this here", case)
        for name in names:
            forced = _forced(kind, case, device, placed, name)
            kernels.append((name, name, forced))
            if case.twice:
                kernels.append((f"{name}, the second time", name, forced))
            if case.twice and (packable := placed.schema().constants):
                constants = {each: inputs[each].tensor for each in packable}
                packing = _forced(kind, case, device, placed, name, constants)
                kernels.append((f"{name}, with constants", name, packing))
        # All is uploaded, then run, then read, since every wait for a shared GPU is slow.
        runs = [_Run(*each, upload(outputs) if at else first) for at, each in enumerate(kernels)]
        for run in runs:
            tensors = {name: each.tensor for name, each in (inputs | run.outputs).items()}
            with self._listening(run):
                self._enqueue(run, signature.arguments(placed, tensors), expected)
        self._unchanged(inputs, "keeps-inputs")  # first, since it would spoil later results
        for run in runs:
            if results:
                self._judge(run, arrays, results)
            else:
                self._unchanged(run.outputs, "refusal-keeps-dst")
        return names

    def related(self, arrays: Arrays, results: Arrays) -> list[str]:
        """Make the second calls that the case asks for. Returns the properties that they checked.

        `results` are those that `accepted` has just seen the device give.
        """
        case, given = self._case, (self._kind, self._config, arrays, results)
        calls = {
            "row-alone": row_alone(*given, case.row) if case.row else None,
            "zero-terms": with_zero_terms(*given, case.zero_terms) if case.zero_terms else None,
        }
        return [name for name, call in calls.items() if call and self._agrees(call, name)]

    def _agrees(self, call: RelatedCall, property: str) -> bool:
        """Raises Failure unless it does. False if the call cannot be made."""
        kind, case, device, config = self._kind, self._case, self._device, call.config
        if not (status := validate(config, device.info)):
            # A crop may be only for the operator's own variants, but a hook must make sense.
            rules = config.schema().rules()
            if property == "zero-terms" and broken(status) & {
                r.id for r in rules if r.basis != "limit"
            }:
                raise Failure("builds-accepted", f"cases.zero_terms made this:\n{status}", case)
            return False
        # A batch that forces one variant is to compile no other.
        outputs = run_once(kind, attrs.evolve(case, config=config, data=call.arrays), device)
        if outputs is None:
            return False
        starts = {
            name: np.asarray(outputs[name][tuple(map(slice, each.shape))])
            for name, each in call.expected.items()
        }
        if detail := signature.mismatch(kind, config, call.arrays, starts, call.expected):
            raise Failure(property, f"as {config!r}: {detail}", case)
        return True

    def refused(self, status: Status) -> None:
        """With the sizes hidden it is accepted, so `run_op` must be the one to refuse."""
        if signature.lacks_outputs(self._config):
            return
        kernel = self._kind.from_config(self._case.dynamic_config, device=self._device)
        operands = {n: Guarded(i, device=self._device) for n, i in self._config.operands.items()}
        tensors = signature.arguments(
            self._config, {n: each.tensor for n, each in operands.items()}
        )
        try:
            kernel.window_for(*tensors)  # checks, and launches nothing
            cited = set()
        except ValidationError as error:
            cited = broken(error.status)
        if cited != broken(status):
            detail = f"validate cites {broken(status)}, and run_op {cited or 'accepts'}"
            raise Failure("run-agrees", detail, self._case)
        with contextlib.suppress(ValidationError):
            kernel.run_op(*tensors)
            raise Failure("run-agrees", "window_for refuses, and run_op accepts", self._case)
        self._unchanged(operands, "refusal-keeps-dst")

    def _enqueue(self, run: _Run, tensors: Sequence[Tensor], expected: Answer) -> None:
        case, raised = self._case, None
        windows = [case.window]
        if case.parts > 1:
            whole = run.kernel.window_for(*tensors) if case.window is None else case.window
            windows = list(whole.split(case.parts))
        for window in windows:
            try:
                try:
                    run.kernel.run_op(*tensors, window=window)
                except ValidationError:
                    if window is None or run.variant is None:
                        raise
                    # A variant that can run the whole may be unable to run a part.
                    selecting = self._kind.from_config(self._config, device=self._device)
                    selecting.run_op(*tensors, window=window)
            except IndexError as error:
                raised = error
            if (raised is not None) != isinstance(expected, IndexError):
                detail = f"run_op: {raised}" if raised else f"only the reference raises: {expected}"
                raise self._failure("raises-as-reference", detail, run)

    def _judge(self, run: _Run, arrays: Arrays, expected: Arrays) -> None:
        try:
            results = {name: each.read() for name, each in run.outputs.items()}
        except AssertionError as error:
            raise self._failure("keeps-guards", str(error), run) from None
        if (window := self._case.window) is not None:
            for name, result in results.items():
                before, outside = run.outputs[name].values, np.ones(result.shape, bool)
                if result.shape == signature.window_shape(self._config):
                    outside[window.slices] = False
                else:
                    part = self._kind.crop(signature.dense(self._config), window).operands[name]
                    elements_of(outside.reshape(-1), part.region)[...] = False
                if (strayed := differing(result, before, False) & outside).any():
                    raise self._failure("keeps-to-window", describe(result, before, strayed), run)
                np.copyto(bits(result), bits(expected[name]), where=outside)
        if detail := signature.mismatch(self._kind, self._config, arrays, results, expected):
            raise self._failure("equals-reference", detail, run)

    def _unchanged(self, operands: Mapping[str, Guarded], property: str) -> None:
        for name, operand in operands.items():
            try:
                operand.assert_unchanged()
            except AssertionError as error:
                raise Failure(property, f"{name} changed: {error}", self._case) from None

    def _failure(self, property: str, detail: str, run: _Run) -> Failure:
        case = attrs.evolve(self._case, variant=run.variant)
        return Failure(property, f"{run.label}: {detail}", case)

    @contextlib.contextmanager
    def _listening(self, run: _Run) -> Iterator[None]:
        """Oclgrind reports a stray access or a race on file descriptor 2, and nowhere else."""
        if not self._device.info.simulator:
            yield
            return
        with tempfile.TemporaryFile() as log:
            saved = os.dup(2)
            os.dup2(log.fileno(), 2)
            try:
                yield
                self._device.queue.finish()
            finally:
                os.dup2(saved, 2)
                os.close(saved)
            log.seek(0)
            # A part of a window may need another program, and the compiler is not silent.
            text = log.read(1200).decode(errors="replace")
            if heard := re.sub(r"\d+ warnings? generated\.", "", text).strip():
                raise self._failure("simulator", heard, run)


def run_once(kind: KernelType, case: Case, device: Device) -> Arrays | None:
    """The whole outputs, from the case's variant or else the selector's. None if it cannot run."""
    data, infos = case.data or {}, case.config.operands
    operands = {name: Guarded(info, data.get(name), device=device) for name, info in infos.items()}
    placed = case.config.replace(**{name: each.tensor.info for name, each in operands.items()})
    named = find_variant(kind.variants, case.variant or "")
    if named and named.name not in capable(kind, placed, device.info, case.wide):
        return None
    kernel = _forced(kind, case, device, placed, case.variant)
    kernel.run_op(*(each.tensor for each in operands.values()))
    return {name: operands[name].read() for name in signature.outputs(placed)}


def _forced(
    kind: KernelType,
    case: Case,
    device: Device,
    config: Config,
    variant: str | None,
    constants: Mapping[str, Tensor] | None = None,
) -> Kernel[Any]:
    """As `with_variant` gives, without first compiling the selector's choice."""
    from acl_py.kernels.core.dispatch import Dispatcher
    from acl_py.kernels.core.forcing import forced_choice

    choice = forced_choice(kind, device, variant, case.wide, case.local_size)
    return kind._around(Dispatcher(kind, config, device, choice, constants))
