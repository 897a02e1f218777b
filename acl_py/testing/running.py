"""The properties of a run."""

from __future__ import annotations

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from acl_py.kernels import selector
from acl_py.kernels.cases import Arrays
from acl_py.kernels.job import GROUP, Job
from acl_py.kernels.kernel import Kernel
from acl_py.testing.case import Case, Failure
from acl_py.testing.data import bits, describe, differing
from acl_py.testing.guarded import Guarded
from acl_py.testing.oracle import Answer, Kind
from acl_py.validate import Config, DeviceInfo, Status, ValidationError

if TYPE_CHECKING:
    from acl_py.runtime.device import Device
    from acl_py.runtime.tensor import Tensor


def broken(status: Status) -> set[str]:
    return {violation.rule for violation in status.violations}


def capable(kind: Kind, config: Config, device: DeviceInfo, wide: bool = False) -> list[str]:
    """The variants that can run an accepted configuration, found without compiling any."""
    job = Job(config.resolved(), device, wide, min(GROUP, device.max_group))
    return [each.variant.name for each in selector.weigh(kind.variants, job) if not each.objections]


class _Run(NamedTuple):
    label: str
    variant: str | None
    kernel: Kernel[Any]
    dst: Guarded


class Runs:
    """Runs one case in every way that it asks for, and judges the results."""

    def __init__(self, kind: Kind, case: Case, device: Device) -> None:
        self._kind, self._case, self._device = kind, case, device
        self._config = case.config.resolved()

    def accepted(self, arrays: Arrays, expected: Answer, *, dynamic: bool) -> list[str]:
        """Returns the variants that were forced."""
        case, kind, device = self._case, self._kind, self._device
        *sources, (_, dst) = self._config.operands.items()
        start = arrays.get("dst")
        if start is None and not isinstance(expected, Exception):
            start = np.asarray(~bits(expected)).view(dst.dtype)  # wrong in every element
        inputs = {name: Guarded(info, arrays[name], device=device) for name, info in sources}
        tensors = [each.tensor for each in inputs.values()]
        first = Guarded(dst, start, device=device)
        placed = self._config.replace(
            dst=first.tensor.info, **{name: each.tensor.info for name, each in inputs.items()}
        )

        kernels: list[tuple[str, str | None, Kernel[Any]]] = []
        if case.variant is None:
            # Configured as a caller would, so that run_op meets other offsets and plans anew.
            given = case.dynamic_config if dynamic else case.config
            kernels.append(("the selector's choice", None, kind.from_config(given, device=device)))
        names = capable(kind, placed, device.info, case.wide)
        names = [name for name in names if case.variant in (None, name)]
        if not names:
            raise Failure("variant-is-capable", f"{case.variant!r} cannot run this here", case)
        for name in names:
            forced = self._forced(placed, name)
            kernels.append((name, name, forced))
            if case.twice:
                kernels.append((f"{name}, the second time", name, forced))
        # All is uploaded, then run, then read, since every wait for a shared GPU is slow.
        runs = [
            _Run(*each, Guarded(dst, start, device=device) if at else first)
            for at, each in enumerate(kernels)
        ]
        for run in runs:
            with self._listening(run):
                self._enqueue(run, [*tensors, run.dst.tensor], expected)
        for run in runs:
            self._judge(run, arrays, expected)
        for name, operand in inputs.items():
            self._unchanged(operand, "keeps-inputs", name)
        return names

    def refused(self, status: Status) -> None:
        """With the sizes hidden it is accepted, so `run_op` must be the one to refuse."""
        if "dst" not in self._config.operands:
            return
        kernel = self._kind.from_config(self._case.dynamic_config, device=self._device)
        operands = [Guarded(info, device=self._device) for info in self._config.operands.values()]
        try:
            kernel.window_for(*(each.tensor for each in operands))  # checks, and launches nothing
            cited = set()
        except ValidationError as error:
            cited = broken(error.status)
        if cited != broken(status):
            detail = f"validate cites {broken(status)}, and run_op {cited or 'accepts'}"
            raise Failure("run-agrees", detail, self._case)
        with contextlib.suppress(ValidationError):
            kernel.run_op(*(each.tensor for each in operands))
            raise Failure("run-agrees", "window_for refuses, and run_op accepts", self._case)
        self._unchanged(operands[-1], "refusal-keeps-dst", "dst")

    def _forced(self, config: Config, variant: str) -> Kernel[Any]:
        """As `with_variant` gives, without first compiling the selector's choice."""
        from acl_py.kernels.dispatch import Dispatcher
        from acl_py.kernels.prepared import Choice

        wide, size = self._case.wide, self._case.local_size
        kernel = self._kind._around(
            Dispatcher(self._kind, config, self._device, Choice(variant, wide))
        )
        return kernel if size is None else kernel.with_variant(variant, wide=wide, local_size=size)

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

    def _judge(self, run: _Run, arrays: Arrays, expected: Answer) -> None:
        if isinstance(expected, Exception):
            self._unchanged(run.dst, "refusal-keeps-dst", "dst")
            return
        try:
            result = run.dst.read()
        except AssertionError as error:
            raise self._failure("keeps-guards", str(error), run) from None
        if self._case.window is not None:
            result = self._completed(run, result, expected)
        cases, config = self._kind.cases, self._config
        different = differing(result, expected, not cases.keeps_nan_bits(config))
        if different.any() and not cases.allows(config, arrays, result):
            raise self._failure("equals-reference", describe(result, expected, different), run)

    def _completed(self, run: _Run, result: NDArray[Any], expected: NDArray[Any]) -> NDArray[Any]:
        """The result with the reference's values outside the window, where nothing may change."""
        assert self._case.window is not None
        outside = np.ones(result.shape, bool)
        outside[self._case.window.slices] = False
        if (strayed := differing(result, run.dst.values, False) & outside).any():
            raise self._failure("keeps-to-window", describe(result, run.dst.values, strayed), run)
        return np.where(outside, bits(expected), bits(result)).view(result.dtype)

    def _unchanged(self, operand: Guarded, property: str, name: str) -> None:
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
