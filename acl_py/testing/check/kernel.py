"""`check_kernel` and `check_config`: the fuzzer, in one call."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from acl_py.kernels.core.kernel import KERNELS, Kernel
from acl_py.testing.case import Case
from acl_py.testing.check.verdicts import check_case
from acl_py.testing.generate.cases import Target, combinations_with
from acl_py.testing.generate.near_misses import NearMisses
from acl_py.testing.generate.schedule import FIRST_BATCH, BatchSchedule
from acl_py.testing.generate.search import search
from acl_py.testing.generate.values import data_for
from acl_py.testing.report import FuzzReport
from acl_py.testing.signature import MAX_ELEMENTS, KernelType, capable
from acl_py.validate import Config, DeviceInfo

if TYPE_CHECKING:
    from acl_py.runtime.device import Device

_SIMULATED_ELEMENTS = 2**12 + 2**8  # a simulator is a thousand times slower


def check_kernel(
    kernel: KernelType,
    *,
    examples: int = 100,
    near_misses: int | None = None,
    variant: str | None = None,
    dtypes: Iterable[DTypeLike] | None = None,
    attributes: Mapping[str, Any] | None = None,
    where: Callable[[Any], bool] | None = None,
    wide: bool = False,
    local_size: int | None = None,
    max_elements: int | None = None,
    seed: int = 0,
    device: Device | str | None = None,
) -> FuzzReport:
    """Fuzz a kernel class, and raise `Failure` with a shrunk case if it breaks the promise.

    Compiling takes most of the time. So the examples come in batches of about 27, each with one
    combination of the dtypes and attributes that select programs. Every variant gets a batch.

    Args:
        kernel: A subclass of `Kernel` that has `cases`.
        examples: How many cases to take to the device, in all.
        near_misses: How many to check on the host. By default five for each example, and none if
            `variant` is given.
        variant: Force this one only, on configurations that it can run.
        dtypes: The first operand has each of these in turn.
        attributes: Values to fix, such as `{"reduction": "add"}`.
        where: Keeps only the configurations for which it is true.
        wide: Force 64-bit offsets.
        local_size: Force this work-group size.
        max_elements: The size of the largest operand.
        seed: The same seed gives the same cases.

    Raises:
        ValueError: The kernel's `cases` reach no configuration with these restrictions.
    """
    require_cases(kernel)
    opened, variant = _opened(kernel, device, variant, wide, local_size)
    near_misses = 5 * examples * (variant is None) if near_misses is None else near_misses
    groups = [None] if dtypes is None else [[each] for each in dtypes]
    if not groups:
        raise ValueError("dtypes is empty: leave it out to draw from all")
    if max(examples, near_misses) < 1:
        raise ValueError("there is nothing to check: ask for some examples or near_misses")
    largest = max_elements or largest_operand(opened.info)
    base = Target(kernel, {}, where, variant, largest, opened.info, wide, local_size)
    schedules = [
        BatchSchedule(base, combinations_with(kernel, each, attributes), seed) for each in groups
    ]
    report = FuzzReport()

    def check(case: Case) -> None:
        report.add(check_case(case, kernel=kernel, device=opened))

    def run(target: Target, count: int, number: object) -> None:
        slow = opened.info.simulator
        search(target.case, check, examples=count, seed=(seed, number), shrinks=lambda _: not slow)

    NearMisses(kernel).search(check, near_misses, seed)
    if not examples:
        return report
    targets: list[Target] = []
    for schedule in schedules:
        steps = max(schedule.opening, examples // len(schedules) // FIRST_BATCH)
        reached = [target for step in range(steps) for target in schedule.targets(step)]
        # Restrictions may rule out any variant but the general one, or the one named.
        needed = schedule.variants[-1 if dtypes is not None or attributes or where else 0 :]
        if missing := set(needed) - {target.variant for target in reached}:
            raise ValueError(
                f"{kernel.__name__}.cases made no accepted configuration with these restrictions "
                f"that {' or '.join(sorted(missing))} can run"
            )
        targets += reached
    for number, target in enumerate(targets):
        run(target, max(1, math.ceil((examples - number) / len(targets))), number)
    for number, target in enumerate(targets * 5):  # all its cases may have been empty, or raised
        if target.variant is not None and not report.variants[target.variant]:
            run(target, 4, (number, "again"))
    return report


def check_config(
    config: Config,
    *,
    variant: str | None = None,
    wide: bool = False,
    local_size: int | None = None,
    parts: int = 1,
    seed: int = 0,
    device: Device | str | None = None,
) -> FuzzReport:
    """Run one configuration on hostile data, as `check_kernel` would, whatever its size.

    Args:
        parts: Into how many parts to split the window.

    Raises:
        ValueError: It is refused or has a dynamic size, or `variant` cannot run it.
    """
    require_cases(kernel := KERNELS[config.op])
    opened, variant = _opened(kernel, device, variant, wide, local_size)
    config.validate().raise_if_error()
    data = data_for(kernel, config, np.random.default_rng(seed))
    if variant is not None and variant not in capable(kernel, config, opened.info, wide):
        raise ValueError(f"the variant {variant!r} cannot run {config!r}")
    forced: dict[str, Any] = {"variant": variant, "wide": wide, "local_size": local_size}
    case = Case(config, data, **forced, twice=not opened.info.simulator, parts=parts)
    return check_case(case, device=opened)


def require_cases(kernel: object) -> None:
    if not (isinstance(kernel, type) and issubclass(kernel, Kernel)):
        raise TypeError(f"expected a subclass of Kernel, got {kernel!r}")
    if not hasattr(kernel, "cases"):
        raise TypeError(f"the fuzzer needs {kernel.__name__}.cases: set it to a Cases")


def largest_operand(device: DeviceInfo) -> int:
    return _SIMULATED_ELEMENTS if device.simulator else MAX_ELEMENTS


def _opened(
    kernel: KernelType,
    device: Device | str | None,
    variant: str | None,
    wide: bool,
    size: int | None,
) -> tuple[Device, str | None]:
    """The device and the variant's name. Raises ValueError where `with_variant` would."""
    from acl_py.kernels.core.forcing import forced_choice
    from acl_py.runtime.device import as_device

    opened = as_device(device)
    return opened, forced_choice(kernel, opened, variant, wide, size).variant
