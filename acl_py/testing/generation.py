"""Making cases. Those of one `Theme` share their programs, so that a batch compiles once."""

import functools
import random
from collections.abc import Callable, Collection, Mapping
from typing import Any, cast

import attrs
import numpy as np

from acl_py.dtypes import ALL, DType
from acl_py.kernels.cases import Arrays
from acl_py.kernels.job import GROUP, Job
from acl_py.tensor_info import TensorInfo
from acl_py.testing import oracle
from acl_py.testing.case import Case, Failure
from acl_py.testing.choices import Choices
from acl_py.testing.data import hostile
from acl_py.testing.mutations import mutated
from acl_py.testing.oracle import Kind
from acl_py.testing.running import capable
from acl_py.validate import Config, DeviceInfo, Status
from acl_py.window import Window

MAX_ELEMENTS = 2**18


@attrs.frozen
class Theme:
    """What the accepted configurations of a batch have in common.

    Attributes:
        dtypes: By operand, the dtypes that it may have.
        attributes: Values that are fixed.
        where: Any further condition.
        variant: One that must be able to run them.
        max_elements: The size of the largest operand.
    """

    dtypes: Mapping[str, Collection[DType]] = attrs.field(factory=dict)
    attributes: Mapping[str, Any] = attrs.field(factory=dict)
    where: Callable[[Any], bool] | None = None
    variant: str | None = None
    max_elements: int = MAX_ELEMENTS

    def admits(self, config: Config) -> bool:
        """Whether a configuration with dst filled in has these dtypes, attributes and sizes."""
        fixed = self.attributes.items()
        return self.fits(config) and all(getattr(config, name) == value for name, value in fixed)

    def fits(self, config: Config) -> bool:
        """`admits`, for the operands alone."""
        infos = config.operands
        return all(
            name in infos and infos[name].dtype in among for name, among in self.dtypes.items()
        ) and all(info.size <= self.max_elements for info in infos.values())

    def narrowed_to(self, kind: Kind, config: Config, device: DeviceInfo) -> "Theme":
        """The part of this theme that needs just the programs which `config` needs."""
        config, fields = config.resolved(), _specialising_fields(cast(Any, kind), device)
        dtypes = {name: (info.dtype,) for name, info in config.operands.items() if name in fields}
        attributes = {name: value for name, value in config.attributes.items() if name in fields}
        return attrs.evolve(
            self, dtypes={**self.dtypes, **dtypes}, attributes={**attributes, **self.attributes}
        )


class Unreachable(ValueError):
    """The operator's `cases` made no configuration of a theme."""


def accepted_config(
    kind: Kind,
    theme: Theme,
    draw: Choices,
    device: DeviceInfo | None = None,
    attempts: int = 10_000,
) -> Config:
    """A configuration from the operator's `cases`, arranged in memory in any way."""
    favoured = {dtype for among in theme.dtypes.values() for dtype in among}
    # Most are small, since a fault seldom needs size, and a small case is ten times as cheap.
    scale = draw.choice((2**6, 2**8, 2**8, 2**10, 2**10, 2**10, 2**12, 2**12, 2**14, 2**16))
    room = theme.max_elements * 16 if draw.one_in(25) else min(scale, theme.max_elements)
    for attempt in range(attempts):
        if attempt % 50 == 49:  # perhaps the theme has no place for this size
            room = draw.choice((2**6, 2**12, theme.max_elements))
        built = kind.cases.build(draw.within(room, favoured))
        config = built.replace(**theme.attributes) if theme.attributes else built
        # `replace` has set the attributes, and normalised their spelling.
        if not theme.fits(resolved := _resolved(config)):
            continue
        if not (status := verdict(config)):
            if config == built:
                raise Failure("builds-accepted", f"cases.build made this:\n{status}", Case(built))
            continue
        config = _arranged(config, resolved, draw)
        if theme.where is not None and not theme.where(config.resolved()):
            continue
        if theme.variant is None or (device and theme.variant in capable(kind, config, device)):
            return config
    raise Unreachable(f"{kind.__name__}.cases made no accepted configuration with {theme}")


def verdict(config: Config) -> Status:
    """`validate`, for a configuration that is not a case yet."""
    try:
        return config.validate()
    except Exception as error:
        raise Failure.of(error, "validate", Case(config)) from error


def _resolved(config: Config) -> Config:
    try:
        return config if "dst" in config.operands else config.resolved()
    except Exception as error:
        raise Failure.of(error, "validate", Case(config)) from error


def _arranged(config: Config, resolved: Config, draw: Choices) -> Config:
    # Fast paths need every operand dense at once, which separate draws would seldom give.
    if draw.one_in(3):
        return config
    infos: dict[str, TensorInfo | None] = {
        name: draw.arranged(info, broadcast=name != "dst")
        for name, info in resolved.operands.items()
    }
    if "dst" not in config.operands and draw.one_in(2):
        infos["dst"] = None
    return config.replace(**infos)


def data_for(kind: Kind, config: Config, random: np.random.Generator) -> Arrays:
    """Hostile values for the operands that are read, shaped by the operator if it accepts them."""
    resolved = _resolved(config)
    arrays = {
        name: hostile(random, info.sizes, info.dtype) for name, info in resolved.operands.items()
    }
    if verdict(config.replace(profile=None)):
        arrays |= kind.cases.data(resolved, arrays, random)
    return {name: np.asarray(arrays[name]) for name in oracle.operands_read(kind)}


def hidden_sizes(config: Config, draw: Choices) -> tuple[tuple[str, int], ...]:
    axes = [(name, axis) for name, info in config.operands.items() for axis in range(info.rank)]
    odds = draw.choice((1, 2, 4))
    return tuple(axis for axis in axes if draw.one_in(odds))


def device_case(kind: Kind, theme: Theme, draw: Choices, device: DeviceInfo, vary: bool) -> Case:
    """A case to run. With `vary` it may have a profile, or an edit that keeps to the theme."""
    config = accepted_config(kind, theme, draw, device)
    edited = False
    if vary and draw.one_in(6):
        other = mutated(config, draw)
        if edited := theme.admits(_resolved(other)) and oracle.affordable(other):
            config = other
    if vary and config.profiles and draw.one_in(2):
        narrowed = config.replace(profile=draw.choice(list(config.profiles)))
        config = narrowed if draw.one_in(20) or verdict(narrowed) else config
    return Case(
        config,
        data_for(kind, config, np.random.default_rng(draw.integer(0, 2**32))),
        twice=not device.simulator and draw.one_in(4),
        window=_window(kind, config, draw) if draw.one_in(8) and verdict(config) else None,
        parts=draw.choice((2, 3, 5)) if draw.one_in(8) else 1,
        hidden=hidden_sizes(config, draw) if edited or draw.one_in(3) else (),
    )


def _window(kind: Kind, config: Config, draw: Choices) -> Window:
    resolved = _resolved(config)
    uncut, dimensions = kind.uncut_axes(resolved), []
    shape = resolved.operands["dst"].sizes
    uncut = {axis % len(shape) for axis in uncut}
    for axis, size in enumerate(shape):
        if axis in uncut or not size:
            dimensions.append((0, size, size or 1))
        else:
            start = draw.integer(0, size - 1) * draw.one_in(2)
            dimensions.append((start, draw.choice((size, draw.integer(start + 1, size))), 1))
    return Window(dimensions)


@functools.cache
def _specialising_fields(kind: Kind, device: DeviceInfo) -> frozenset[str]:
    """The operands whose dtypes, and the attributes whose values, select programs."""
    steps: list[Any] = [*kind.variants, *kind.preludes, *filter(None, [kind.guard])]
    programs = {program: None for step in steps for program in step.programs}

    def macros(config: Config) -> object:
        job = Job(config, device, False, GROUP)
        try:
            return [program.macros(job) for program in programs]
        except Exception:  # a program's macros may assume that the rules hold
            return None

    draw = Choices(random.Random(0).randint)
    fields: set[str] = set()
    for _ in range(12):
        config = _resolved(kind.cases.build(draw.within(2**6)))
        options: dict[str, Any] = {
            name: [info.replace(dtype=dtype) for dtype in ALL]
            for name, info in config.operands.items()
        } | {name: domain.choices for name, domain in config.schema().attributes.items()}
        usual = macros(config)
        for name in options.keys() - fields:
            if any(macros(config.replace(**{name: v})) not in (usual, None) for v in options[name]):
                fields.add(name)
    return frozenset(fields)
