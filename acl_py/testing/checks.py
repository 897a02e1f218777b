"""`check_kernel` and `check_config`: the fuzzer, in one call."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import DTypeLike

from acl_py.dtypes import as_dtype
from acl_py.kernels.kernel import KERNELS, Kernel
from acl_py.testing.case import Case, Failure
from acl_py.testing.choices import Choices
from acl_py.testing.generation import (
    MAX_ELEMENTS,
    Theme,
    Unreachable,
    accepted_config,
    data_for,
    device_case,
)
from acl_py.testing.oracle import Kind
from acl_py.testing.properties import check_case
from acl_py.testing.report import Report
from acl_py.testing.running import capable
from acl_py.testing.search import NearMisses
from acl_py.testing.shrinking import shrink
from acl_py.validate import Config, DeviceInfo

if TYPE_CHECKING:
    from acl_py.runtime.device import Device

_SIMULATED_ELEMENTS = 2**12 + 2**8  # a simulator is a thousand times slower


def check_kernel(
    kernel: Kind,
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
) -> Report:
    """Fuzz a kernel class, and raise `Failure` with a shrunk case if it breaks the promise.

    Compiling takes most of the time. So the dtypes and attributes that select programs are drawn
    once for each of `dtypes`, and again only for a variant that cannot run those.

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
    from acl_py.runtime.device import as_device

    require_cases(kernel)
    names = _variants(kernel, variant)
    target, draw = as_device(device), Choices(random.Random(seed).randint)
    near_misses = 5 * examples * (variant is None) if near_misses is None else near_misses
    dtypes = None if dtypes is None else list(dtypes)
    _require_attributes(kernel, attributes or {})
    if dtypes == []:
        raise ValueError("dtypes is empty: leave it out to draw from all")
    if max(examples, near_misses) < 1:
        raise ValueError("there is nothing to check: ask for some examples or near_misses")
    _require_local_size(local_size, target.info)
    base = Theme({}, attributes or {}, where, None, max_elements or largest_operand(target.info))
    first = kernel.config_type.schema().operands[0]
    starts = [attrs.evolve(base, dtypes={first: (as_dtype(each),)}) for each in dtypes or ()]
    report, search = Report(), NearMisses(kernel)

    def run(theme: Theme) -> None:
        case = device_case(kernel, theme, draw, target.info, vary=variant is None and not where)
        case = attrs.evolve(case, variant=variant, wide=wide, local_size=local_size)
        report.add(check_case(case, kernel=kernel, device=target))

    with _shrinking(kernel, target):
        for _ in range(near_misses):
            report.add(check_case(search.next_case(draw), kernel=kernel, device=target))
        if not examples:
            return report
        themes = list(_themes(kernel, starts or [base], names, draw, target.info))
        for number in range(max(examples, len(themes))):
            theme = themes[number % len(themes)]
            aimed = variant is not None or number < len(themes) or draw.one_in(3)
            run(theme if aimed else attrs.evolve(theme, variant=None))
        for theme in themes * 20:  # a variant's cases may all have been empty, or have raised
            if not report.variants[str(theme.variant)]:
                run(theme)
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
) -> Report:
    """Run one configuration on hostile data, as `check_kernel` would, whatever its size.

    Args:
        parts: Into how many parts to split the window.

    Raises:
        ValueError: It is refused or has a dynamic size, or `variant` cannot run it.
    """
    from acl_py.runtime.device import as_device

    kernel, target = KERNELS[config.op], as_device(device)
    require_cases(kernel)
    _variants(kernel, variant)
    _require_local_size(local_size, target.info)
    config.validate().raise_if_error()
    data = data_for(kernel, config, np.random.default_rng(seed))
    if variant is not None and variant not in capable(kernel, config, target.info, wide):
        raise ValueError(f"the variant {variant!r} cannot run {config!r}")
    case = Case(config, data, variant=variant, wide=wide, local_size=local_size, parts=parts)
    with _shrinking(kernel, target):
        return check_case(attrs.evolve(case, twice=not target.info.simulator), device=target)


def require_cases(kernel: object) -> None:
    if not (isinstance(kernel, type) and issubclass(kernel, Kernel)):
        raise TypeError(f"expected a subclass of Kernel, got {kernel!r}")
    if not hasattr(kernel, "cases"):
        raise TypeError(f"the fuzzer needs {kernel.__name__}.cases: set it to a Cases")


def _require_attributes(kernel: Kind, attributes: Mapping[str, Any]) -> None:
    domains = kernel.config_type.schema().attributes
    for name, value in attributes.items():
        if name not in domains:
            raise ValueError(
                f"unknown attribute {name!r}: {kernel.__name__} has {', '.join(domains)}"
            )
        condition = domains[name].rule(kernel.config_type.op).condition
        if not condition.evaluate({name: domains[name].normalise(value)}):
            raise ValueError(f"attributes needs that {condition}, got {value!r}")


def _require_local_size(size: int | None, device: DeviceInfo) -> None:
    if size is not None and not 1 <= size <= device.max_group:
        raise ValueError(f"local_size must be from 1 to {device.max_group}, got {size!r}")


def largest_operand(device: DeviceInfo) -> int:
    return _SIMULATED_ELEMENTS if device.simulator else MAX_ELEMENTS


def _variants(kernel: Kind, variant: str | None) -> list[str]:
    names = [each.name for each in kernel.variants]
    if variant not in (None, *names):
        raise ValueError(f"unknown variant {variant!r}: {kernel.__name__} has {', '.join(names)}")
    return names if variant is None else [variant]


def _themes(
    kind: Kind, starts: list[Theme], variants: list[str], draw: Choices, device: DeviceInfo
) -> Iterator[Theme]:
    """A theme for each start and each variant, sharing as few sets of programs as may be."""
    for start in starts:
        narrowed: list[Theme] = []
        for variant in variants:
            for base in (*narrowed, start):
                theme = attrs.evolve(base, variant=variant)
                try:
                    attempts = 3000 if base is start else 100
                    config = accepted_config(kind, theme, draw, device, attempts)
                except Unreachable:
                    # Restrictions may rule out any variant but the general one, or the one named.
                    restricted = start.dtypes or start.attributes or start.where
                    if base is start and (variant == variants[-1] or not restricted):
                        raise
                    continue
                if base is start:
                    narrowed.append(theme := theme.narrowed_to(kind, config, device))
                yield theme
                break


@contextlib.contextmanager
def _shrinking(kernel: Kind, device: Device) -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        smallest = shrink(
            failure, lambda case: check_case(case, kernel=kernel, device=device), device.info
        )
        raise smallest from smallest.__cause__
