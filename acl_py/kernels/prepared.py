"""`Prepared`: one concrete call, taken from its configuration to compiled launches."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs

from acl_py.kernels import selector
from acl_py.kernels.explanation import Explanation, explain
from acl_py.kernels.job import GROUP, Job, needs_wide
from acl_py.kernels.plan import ZERO, Plan
from acl_py.kernels.variant import Prelude, Variant
from acl_py.runtime.device import Device
from acl_py.runtime.lane import Executable
from acl_py.runtime.plan import Commands
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Status, ValidationError
from acl_py.window import Window

if TYPE_CHECKING:
    from acl_py.kernels.kernel import Kernel


class Choice(NamedTuple):
    """What the caller has taken out of the selector's hands."""

    variant: str | None = None
    wide: bool = False
    local_size: int | None = None


class Prepared:
    """The selected variant of an accepted configuration, with its programs compiled.

    Attributes:
        config: As given, before cropping.
        window: All of dst.
        candidates: Each variant, weighed.
        guard: The check to wait for first, if there is one.
        work: The launches that write dst.
    """

    def __init__(
        self,
        kind: type[Kernel[Any]],
        config: Any,
        device: Device,
        choice: Choice,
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
        whole = Job(config, device.info, wide, group, alignment or {})
        self._job = job = whole
        if window is not None:
            self._job = job = attrs.evolve(
                whole, config=_crop(config, window, kind.followed_axes(config))
            )
        preludes = [prelude for prelude in kind.preludes if prelude.applies(config)]
        self.candidates = selector.weigh(kind.variants, job)
        plan = self._select(preludes)
        uncut = kind.uncut_axes(config)
        self.window = _whole_window(config.dst, uncut, plan.vector)

        guard = kind.guard if kind.guard and kind.guard.applies(config) else None
        check = Plan(whole)
        if guard and not config.dynamic:
            guard.plan(whole, check)
        self._commands: tuple[Commands, Commands] = (check.commands(), plan.commands())
        programs = device._lane.programs
        self.guard = Executable(self._commands[0], programs) if self._commands[0].steps else None
        self.work = Executable(self._commands[1], programs)
        if config.dynamic:
            # Any variant may be chosen once the sizes are known, and run_op should not compile.
            possible = [each.variant for each in self.candidates if self._may_be_chosen(each)]
            steps: list[Variant | Prelude] = [*possible, *preludes, *filter(None, [guard])]
            for program in (ZERO, *(program for step in steps for program in step.programs)):
                programs.program(program.build(job))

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
            each if each is self._chosen or each.objections else self._tried(each, ())[0]
            for each in self.candidates
        ]
        device = self._job.device.name
        return explain(self.config.op, device, candidates, self._chosen, grounds, self._commands)

    def _may_be_chosen(self, candidate: selector.Candidate) -> bool:
        if self._choice.variant is not None:
            return candidate is self._chosen
        return candidate.suited and not candidate.objections

    def _select(self, preludes: Sequence[Prelude]) -> Plan:
        forced = [each for each in self.candidates if each.variant.name == self._choice.variant]
        tuned = [each for each in self.candidates if each.variant.name == self._tuned]
        for candidate in forced or tuned + selector.preference(self.candidates):
            tried, plan = self._tried(candidate, preludes)
            if not tried.objections:
                self._chosen = candidate
                return plan
        raise ValidationError(Status(tried.objections, (), (), self.config, self._job.device))

    def _tried(
        self, candidate: selector.Candidate, preludes: Sequence[Prelude]
    ) -> tuple[selector.Candidate, Plan]:
        if candidate.objections:
            return candidate, Plan(self._job)
        plan = selector.write_plan(candidate.variant, preludes, self._job)
        objections = selector.scratch_objections(plan, self._job)
        return attrs.evolve(candidate, objections=objections), plan


def _whole_window(dst: TensorInfo, uncut: Collection[int], vector: int) -> Window:
    steps = [1] * dst.rank
    if dst.rank and not dst.dynamic:
        strides = dst.region.strides
        steps[min(range(dst.rank), key=lambda a: (dst.shape[a] == 1, abs(strides[a]), -a))] = vector
    for axis in uncut:
        steps[axis] = dst.shape[axis] or 1
    return Window([(0, size, step) for size, step in zip(dst.shape, steps, strict=True)])


def _crop(config: Any, window: Window, followed: Mapping[str, Sequence[int | None]]) -> Any:
    """The same call on the views that a window selects, so that no variant knows of windows."""
    shape, cuts = config.dst.shape, window.slices
    views = {}
    for name, info in config.operands.items():
        aligned = [
            axis if axis >= 0 else None for axis in range(len(shape) - info.rank, len(shape))
        ]
        key = tuple(
            cuts[axis] if axis is not None and size == shape[axis] else slice(None)
            for axis, size in zip(followed.get(name, aligned), info.shape, strict=True)
        )
        views[name] = info.view(key)
    return config.replace(**views)
