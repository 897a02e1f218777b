"""Choosing a variant: rules say which can run, and costs say which is worth running."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import attrs

from acl_py.kernels.core.job import Job
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import Prelude, Variant
from acl_py.runtime.commands import Launch, Limits
from acl_py.validate import UNKNOWN, Config, DeviceInfo, Finding
from acl_py.validate.rules import Evaluation, Outcome, in_order

# Set by an enabled Tuner: the variant and local size that it measured to be best, if it has any.
advisor: Callable[[Config, DeviceInfo], tuple[str, int | None] | None] | None = None


@attrs.frozen
class Candidate:
    """A variant weighed for one job.

    Attributes:
        objections: The rules that stop it from running.
        suited: Whether it is meant for this kind of device.
        cost: Its estimate, or infinity where there is none.
    """

    variant: Variant
    objections: tuple[Finding, ...]
    suited: bool
    cost: float


def has_work(job: Job[Any]) -> bool:
    """Whether all sizes are known and an output has elements, so that it can be planned."""
    config = job.config
    return not config.dynamic and any(getattr(config, n).size for n in config.schema().outputs)


def suits(variant: Variant, job: Job[Any]) -> bool:
    return variant.suits in ("any", "gpu" if job.gpu else "cpu")


def weigh(variants: Sequence[Variant], job: Job[Any]) -> list[Candidate]:
    """Each variant's standing. A rule that a dynamic size defers does not count against it."""
    concrete = has_work(job)
    scope = job.config.schema().scope(job.config, job.device)
    scope["job"] = job if concrete else UNKNOWN
    candidates = []
    for variant in variants:
        evaluation = Evaluation(scope)
        evaluation.run(in_order(variant.rules))
        objections = evaluation.findings(Outcome.FAILED)
        suited = suits(variant, job)
        cost = variant.cost(job) if concrete and suited and not objections else math.inf
        candidates.append(Candidate(variant, objections, suited, cost))
    return candidates


def preference(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those worth trying, cheapest first, and then the general variant, which always runs."""
    priced = [candidate for candidate in candidates if candidate.cost < math.inf]
    return [*sorted(priced, key=lambda candidate: candidate.cost), candidates[-1]]


def write_plan(variant: Variant, preludes: Sequence[Prelude], job: Job[Any]) -> Plan:
    plan = Plan(job)
    if has_work(job):
        for prelude in preludes:
            prelude.plan(job, plan)
        variant.plan(job, plan)
    return plan


def scratch_objections(plan: Plan, job: Job[Any]) -> tuple[Finding, ...]:
    """A variant whose scratch memory could not be allocated cannot run either."""
    largest, limit = max(plan.commands().scratch, default=0), job.device.max_buffer
    if largest <= limit:
        return ()
    values = {"scratch": largest, "device.max_buffer": limit}
    message = "its scratch memory must fit in the device's largest buffer"
    return (Finding("variant.scratch", message, values, "scratch <= device.max_buffer"),)


def launch_objections(launch: Launch, limits: Limits, job: Job[Any]) -> tuple[Finding, ...]:
    """Nor can one with a kernel that, once compiled, is beyond the device."""
    group, room = math.prod(launch.local_size), job.device.local_memory
    if group > limits.max_group:
        values = {"local_size": group, "kernel.max_group": limits.max_group}
        message = f"the driver compiled {launch.kernel} for smaller work-groups"
        return (Finding("variant.work-group", message, values, "local_size <= kernel.max_group"),)
    if limits.local_memory > room:
        values = {"kernel.local_memory": limits.local_memory, "device.local_memory": room}
        message = f"{launch.kernel} must fit in local memory"
        return (Finding("variant.local-memory", message, values, " <= ".join(values)),)
    return ()
