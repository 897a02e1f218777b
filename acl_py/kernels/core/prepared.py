"""`Prepared`: one concrete call, taken from its configuration to compiled launches."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs

from acl_py.kernels.core import selector
from acl_py.kernels.core.explanation import Explanation, explain
from acl_py.kernels.core.job import GROUP, Job, needs_wide
from acl_py.kernels.core.plan import ZERO, Plan
from acl_py.kernels.core.variant import Guard, Prelude, Variant
from acl_py.runtime.commands import Packed
from acl_py.runtime.device import Device
from acl_py.runtime.executable import Executable
from acl_py.runtime.memory import Memory
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Finding, Status, ValidationError
from acl_py.window import Window

if TYPE_CHECKING:
    from acl_py.kernels.core.kernel import Kernel


class Choice(NamedTuple):
    """What the caller has taken out of the selector's hands."""

    variant: str | None = None
    wide: bool = False
    local_size: int | None = None


class Prepared:
    """The selected variant of an accepted configuration, with its programs compiled.

    Attributes:
        config: As given, before cropping.
        window: All of the first output.
        guard: The check to wait for first, if there is one.
        work: The launches that write the outputs.
    """

    def __init__(
        self,
        kind: type[Kernel[Any]],
        config: Any,
        device: Device,
        choice: Choice,
        pack: Callable[[Packed], Memory],
        constants: frozenset[str],
        window: Window | None = None,
        alignment: Mapping[str, int] | None = None,
    ) -> None:
        self.config, self._choice = config, choice
        wide = choice.wide or needs_wide(config)
        self._tuned = None
        if selector.advisor and choice.variant is None and window is None:
            self._tuned, size = selector.advisor(config, device.info) or (None, None)
            choice = choice._replace(local_size=size)
        group = choice.local_size or min(GROUP, device.info.max_group)
        whole = Job(config, device.info, wide, group, alignment or {}, constants)
        self._job = job = whole
        if window is not None:
            self._job = job = attrs.evolve(whole, config=kind.crop(config, window))
        preludes = [prelude for prelude in kind.preludes if prelude.applies(config)]
        self._programs = programs = device._queue.programs
        self._variants, asked = kind.variants, (choice.variant, self._tuned, kind.variants[-1].name)
        likely = [each for each in kind.variants if each.name in asked or selector.suits(each, job)]
        self._weighed = selector.weigh(likely, job)
        plan = self._select(preludes)
        uncut = kind.uncut_axes(config)
        self.window = _whole_window(config.schema().first_output(config), uncut, plan.vector)

        guard = kind.guard if kind.guard and kind.guard.applies(config) else None
        check = Plan(whole)
        if guard and not config.dynamic:
            check, _ = self._fitted(functools.partial(_guard_plan, guard), whole)
        self._commands = checks, work = check.commands(), plan.commands()
        self.guard = Executable(checks, programs, 0, pack) if checks.steps else None
        self.work = Executable(work, programs, len(config.schema().outputs), pack)
        if config.dynamic:
            # Any variant may be chosen once the sizes are known, and run_op should not compile.
            possible = [each.variant for each in self._weighed if self._may_be_chosen(each)]
            steps: list[Variant | Prelude] = [*possible, *preludes, *filter(None, [guard])]
            for program in (ZERO, *(program for step in steps for program in step.programs)):
                programs.program(program.build(job))

    @property
    def candidates(self) -> list[selector.Candidate]:
        """Each variant, weighed. Only here are those for another kind of device."""
        weighed = {each.variant: each for each in self._weighed}
        return [weighed.get(v) or selector.weigh([v], self._job)[0] for v in self._variants]

    def packing(self, pack: Callable[[Packed], Memory]) -> Prepared:
        """The same launches, for other values of the same constant operands."""
        other, (checks, work) = copy.copy(self), self._commands
        other.guard = self.guard and Executable(checks, self._programs, 0, pack)
        other.work = Executable(work, self._programs, self.work.outputs, pack)
        return other

    def explain(self) -> Explanation:
        grounds = ""
        if self._choice.variant is not None:
            grounds = "as it was asked for"
        elif self._chosen.variant.name == self._tuned:
            grounds = "as the tuner's winner"
        elif self.config.dynamic:
            grounds = "until run_op sees the sizes and selects again"
        elif not selector.has_work(self._job):
            grounds = "with nothing to do"
        # Only now is it worth planning the others, to learn whether their scratch memory fits.
        candidates = [
            each if each is self._chosen or each.objections else self._planned(each)
            for each in self.candidates
        ]
        device = self._job.device.name
        return explain(self.config.op, device, candidates, self._chosen, grounds, self._commands)

    def _may_be_chosen(self, candidate: selector.Candidate) -> bool:
        if self._choice.variant is not None:
            return candidate is self._chosen
        return candidate.suited and not candidate.objections

    def _select(self, preludes: Sequence[Prelude]) -> Plan:
        forced = [each for each in self._weighed if each.variant.name == self._choice.variant]
        tuned = [each for each in self._weighed if each.variant.name == self._tuned]
        for candidate in forced or tuned + selector.preference(self._weighed):
            if not (objections := candidate.objections):
                write = functools.partial(selector.write_plan, candidate.variant, preludes)
                plan, objections = self._fitted(write, self._job)
            if not objections:
                self._chosen = candidate
                return plan
            refused = attrs.evolve(candidate, objections=objections)
            self._weighed = [refused if each is candidate else each for each in self._weighed]
        raise ValidationError(Status(objections, (), (), self.config, self._job.device))

    def _fitted(
        self, write: Callable[[Job[Any]], Plan], job: Job[Any]
    ) -> tuple[Plan, tuple[Finding, ...]]:
        """The plan, in smaller work-groups if its kernels need that, and what still stops it."""
        plan = write(job)
        if objections := selector.scratch_objections(plan, job):
            return plan, objections
        for launch in plan.commands().steps:
            limits = self._programs.limits(launch)
            if objections := selector.launch_objections(launch, limits, job):
                is_free = launch.local_size[0] == job.group and self._choice.local_size is None
                if is_free and job.group > limits.max_group:
                    return self._fitted(write, attrs.evolve(job, group=job.group // 2))
                break
        return plan, objections

    def _planned(self, candidate: selector.Candidate) -> selector.Candidate:
        plan = selector.write_plan(candidate.variant, (), self._job)
        return attrs.evolve(candidate, objections=selector.scratch_objections(plan, self._job))


def _guard_plan(guard: Guard, job: Job[Any]) -> Plan:
    plan = Plan(job)
    guard.plan(job, plan)
    return plan


def _whole_window(dst: TensorInfo, uncut: Collection[int], vector: int) -> Window:
    steps = [1] * dst.rank
    if dst.rank and not dst.dynamic:
        strides = dst.region.strides
        steps[min(range(dst.rank), key=lambda a: (dst.shape[a] == 1, abs(strides[a]), -a))] = vector
    for axis in uncut:
        steps[axis] = dst.shape[axis] or 1
    return Window([(0, size, step) for size, step in zip(dst.shape, steps, strict=True)])
