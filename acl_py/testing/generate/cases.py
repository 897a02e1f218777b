"""Accepted configurations, and the cases that take them to a device."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import attrs
from hypothesis import assume, reject
from numpy.typing import DTypeLike

from acl_py.dtypes import as_dtype
from acl_py.tensor_info import TensorInfo
from acl_py.testing import signature
from acl_py.testing.case import Case
from acl_py.testing.generate.combinations import (
    Combination,
    accepted_build,
    combined,
    macros_of,
    space_of,
    verdict,
)
from acl_py.testing.generate.draw import Choices
from acl_py.testing.generate.edits import edited
from acl_py.testing.generate.values import draw_data
from acl_py.testing.signature import MAX_ELEMENTS, KernelType
from acl_py.validate import Config, DeviceInfo
from acl_py.window import Window

# Most cases are small, since a fault seldom needs size, and a small case is ten times as cheap.
_SCALES = (2**6, 2**8, 2**8, 2**10, 2**10, 2**10, 2**12, 2**12, 2**14, 2**16)
_ZERO_TERMS = (1, 1, 2, 3, 5, 16, 63, 255, 256, 700)
_BUILDS = 3  # so that a strategy seldom rejects, which would fail its user's health check


@attrs.frozen
class Target:
    """The accepted configurations to draw from. Drawing any other is a rejection to Hypothesis.

    Attributes:
        fixed: Dtypes and attributes, which replace those that the operator's `cases` drew.
        where: Any further condition.
        variant: One that must be able to run them on `device`, and that their cases force.
        max_elements: The size of the largest operand.
        like: One whose programs they must share. A rank or an optional operand may select others.
    """

    kernel: KernelType
    fixed: Combination = attrs.field(factory=dict)
    where: Callable[[Any], bool] | None = None
    variant: str | None = None
    max_elements: int = MAX_ELEMENTS
    device: DeviceInfo = signature.MINIMAL_DEVICE
    wide: bool = False
    local_size: int | None = None
    like: Config | None = None

    def config(self, draw: Choices) -> Config:
        """One from the operator's `cases`, arranged in memory in any way."""
        for _ in range(_BUILDS):
            room = min(draw.choice(_SCALES), self.max_elements)
            room = self.max_elements * 16 if draw.one_in(25) else room
            built = accepted_build(self.kernel.cases.build(draw.within(room)))
            config = combined(built, self.fixed)
            if (config is built or verdict(config)) and self._fits(config) and self._alike(config):
                break
        else:
            reject()
        config = _arranged(config, draw)
        assume(self.where is None or self.where(config.resolved()))
        if self.variant is not None:
            assume(self.variant in signature.capable(self.kernel, config, self.device, self.wide))
        return config

    def case(self, draw: Choices) -> Case:
        """A case to run. If nothing narrows it further, it may have an edit or a profile."""
        config, is_edited = self.config(draw), False
        if self.variant is None and self.where is None:
            if draw.one_in(6):
                verdict(other := edited(config, draw))
                if is_edited := self._fits(other) and signature.affordable(other):
                    config = other
            if config.profiles and draw.one_in(2):
                narrowed = config.replace(profile=draw.choice(list(config.profiles)))
                config = narrowed if draw.one_in(20) or verdict(narrowed) else config
        return Case(
            config,
            draw_data(self.kernel, config, draw),
            variant=self.variant,
            wide=self.wide,
            local_size=self.local_size,
            twice=self._again(draw),
            window=self._window(config, draw) if draw.one_in(8) and verdict(config) else None,
            parts=draw.choice((2, 3, 5)) if draw.one_in(8) else 1,
            hidden=hidden_sizes(config, draw) if is_edited or draw.one_in(3) else (),
            row=self._row(config, draw) if self._again(draw) and verdict(config) else None,
            zero_terms=draw.choice(_ZERO_TERMS) if self._again(draw) else 0,
        )

    def _again(self, draw: Choices) -> bool:
        return not self.device.simulator and draw.one_in(4)

    def _fits(self, config: Config) -> bool:
        fields = config.attributes | signature.listed_values(resolved := config.resolved())
        absent = config.schema().omissible - resolved.operands.keys()
        return all(n in absent or fields.get(n) == v for n, v in self.fixed.items()) and all(
            info.size <= self.max_elements for info in resolved.operands.values()
        )

    def _alike(self, config: Config) -> bool:
        if self.like is None:
            return True
        own, wanted = (macros_of(self.kernel, signature.dense(c)) for c in (config, self.like))
        return own == wanted

    def _row(self, config: Config, draw: Choices) -> tuple[int, int] | None:
        shape, uncut = self._window_axes(config)
        if not (
            axes := [axis for axis, size in enumerate(shape) if size > 1 and axis not in uncut]
        ):
            return None
        return (axis := draw.choice(axes)), draw.integer(0, shape[axis] - 1)

    def _window_axes(self, config: Config) -> tuple[tuple[int, ...], set[int]]:
        """The sizes of the whole window, and the axes that cannot be cut."""
        shape = signature.window_shape(resolved := config.resolved())
        return shape, {axis % len(shape) for axis in self.kernel.uncut_axes(resolved)}

    def _window(self, config: Config, draw: Choices) -> Window:
        (shape, uncut), dimensions = self._window_axes(config), []
        for axis, size in enumerate(shape):
            if axis in uncut or not size:
                dimensions.append((0, size, size or 1))
            else:
                start = draw.integer(0, size - 1) * draw.one_in(2)
                dimensions.append((start, draw.choice((size, draw.integer(start + 1, size))), 1))
        return Window(dimensions)


def combinations_with(
    kernel: KernelType, dtypes: Iterable[DTypeLike] | None, attributes: Mapping[str, Any] | None
) -> list[Combination]:
    """Those in which the first operand has one of `dtypes`, each with `attributes` added."""
    fixed = signature.checked_attributes(kernel, attributes or {})
    first = kernel.config_type.schema().operands[0]
    names = None if dtypes is None else [as_dtype(each).name for each in dtypes]
    found: list[Combination] = [
        {**each, **fixed}
        for each in space_of(kernel).combinations
        if (names is None or each[first] in names)
        and all(each.get(name, value) == value for name, value in fixed.items())
    ]
    if not found:
        raise ValueError(
            f"{kernel.__name__} has no accepted configuration with dtypes {names} and {fixed}"
        )
    return found


def hidden_sizes(config: Config, draw: Choices) -> tuple[tuple[str, int], ...]:
    axes = [(name, axis) for name, info in config.operands.items() for axis in range(info.rank)]
    odds = draw.choice((1, 2, 4))
    return tuple(axis for axis in axes if draw.one_in(odds))


def _arranged(config: Config, draw: Choices) -> Config:
    # Fast paths need every operand dense at once, which separate draws would seldom give.
    if draw.choice((True, False, False)):
        return config
    infos: dict[str, TensorInfo | None] = {
        name: draw.arranged(info, broadcast=name not in signature.output_names(config))
        for name, info in config.resolved().operands.items()
    }
    if signature.lacks_outputs(config) and draw.one_in(2):
        infos |= dict.fromkeys(signature.inferable(config))
    return config.replace(**infos)
