"""What an operator declares about running: its variants, and the steps that come before them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

import attrs
from numpy.typing import NDArray

from acl_py.kernels.core.job import GROUP, Job, Program
from acl_py.kernels.core.plan import Plan
from acl_py.validate import Attribute, Rule, device

# In a variant's rule, `function(f)(job)` asks a plain function about the Job.
job = Attribute("job")


def needs_work_groups(items: int) -> Rule:
    why = f"it needs work-groups of {items}"
    return Rule("variant.work-group", device.max_group >= items, why=why, basis="limit")


FULL_GROUPS = needs_work_groups(GROUP)


def needs_local_memory(kib: int) -> Rule:
    why = f"it needs {kib} KiB of local memory"
    return Rule("variant.local-memory", device.local_memory >= kib * 1024, why=why, basis="limit")


@attrs.frozen(eq=False, kw_only=True)
class Variant:
    """One way to run an operator.

    Args:
        name: Unique within the operator.
        summary: The algorithm, in a line.
        programs: All that `plan` launches from.
        plan: Writes down the launches. It is never called while all outputs are empty.
        rules: When it can run at all. The last variant of an operator has none.
        cost: An estimate of its seconds. Of the variants that can run, the cheapest is chosen.
        suits: The kind of device on which it may be chosen. It runs on any when forced.
        aliases: Its earlier names, which tuning files and programs may hold.
    """

    name: str
    summary: str
    programs: tuple[Program, ...]
    plan: Callable[[Job[Any], Plan], None]
    rules: tuple[Rule, ...] = ()
    cost: Callable[[Job[Any]], float] = lambda job: float("inf")
    suits: Literal["gpu", "cpu", "any"] = "any"
    aliases: tuple[str, ...] = ()


def find_variant(variants: Iterable[Variant], name: str) -> Variant | None:
    return next((each for each in variants if name in (each.name, *each.aliases)), None)


@attrs.frozen(eq=False)
class Prelude:
    """Launches that come before every variant's, whenever `applies(config)`."""

    applies: Callable[[Any], bool]
    programs: tuple[Program, ...]
    plan: Callable[[Job[Any], Plan], None]


@attrs.frozen(eq=False)
class Guard(Prelude):
    """A check of the data, which `run_op` waits for before it writes anything.

    `plan` sees the whole tensors, not the window. If it leaves a non-zero uint in its first
    scratch buffer, `error` is raised. That gets the config, and a way to read each operand.
    """

    error: Callable[[Any, Mapping[str, Callable[[], NDArray[Any]]]], Exception]
