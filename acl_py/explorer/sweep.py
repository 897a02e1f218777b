"""The parameters of a configuration, and the verdicts over any two of them."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from acl_py.display.acceptance import Cell, Scale, acceptance
from acl_py.display.markup import Html
from acl_py.dtypes import ALL
from acl_py.tensor_info import LAYOUTS, TensorInfo, layout_name
from acl_py.validate import Config

_SPAN = 13  # how many integers are tried
_NO_TENSOR = "(no such tensor)"


class Parameter(NamedTuple):
    """Something to vary. `change(config, value)` may raise ValueError."""

    values: Sequence[Any]
    current: Any
    change: Callable[[Config, Any], Config]
    label: Callable[[Any], str] = str


def parameters(config: Config) -> dict[str, Parameter]:
    """By name: each size, dtype, padding and layout, each attribute, and the profile."""
    found = {
        f"{name}.{what}": parameter
        for name, info in config.operands.items()
        for what, parameter in _of_tensor(name, info)
    }
    for name, domain in config.schema().attributes.items():
        value = getattr(config, name)
        numbers = _around(value if type(value) is int else 0, -4) if domain.integers else ()
        found[name] = Parameter([*numbers, *domain.choices], value, functools.partial(_set, name))
    profiles = [None, *config.profiles]
    return found | {
        "profile": Parameter(profiles, config.profile, functools.partial(_set, "profile"))
    }


def most_telling(config: Config) -> list[str]:
    """The parameters' names, first those that can turn the verdict, by the most rules."""

    def variety(parameter: Parameter) -> tuple[bool, int]:
        rules = {_cell(config, {"": (parameter, value)}).rule for value in parameter.values}
        return None in rules and len(rules) > 1, len(rules)

    found = parameters(config)
    ranked = sorted(found, key=lambda name: variety(found[name]), reverse=True)
    return sorted(ranked, key=lambda name: name == "profile")  # its verdicts are on show already


def verdicts(config: Config, across: str, down: str) -> list[list[Cell]]:
    """A row for each value of `down`."""
    found = parameters(config)
    x, y = found[across], found[down]
    return [[_cell(config, {across: (x, a), down: (y, b)}) for a in x.values] for b in y.values]


def draw(config: Config, across: str, down: str) -> Html:
    found = parameters(config)

    def scale(name: str) -> Scale:
        values, current, _, label = found[name]
        places = (at for at, value in enumerate(values) if repr(value) == repr(current))
        return Scale(name, [label(value) for value in values], next(places, None))

    return acceptance(scale(across), scale(down), verdicts(config, across, down))


def _cell(config: Config, settings: dict[str, tuple[Parameter, Any]]) -> Cell:
    where = ", ".join(f"{name} = {p.label(value)}" for name, (p, value) in settings.items())
    try:
        for parameter, value in settings.values():
            config = parameter.change(config, value)
    except ValueError as error:
        return Cell(_NO_TENSOR, f"{where}\n{error}")
    status = config.validate()
    findings = status.violations or status.warnings or status.deferred
    detail = "\n".join([where, *(f"{each.rule}: {each.message}" for each in findings)])
    caveat = "!" if status.warnings else "?" if status.deferred else "✓"
    return Cell(None, detail, caveat) if status else Cell(findings[0].rule, detail)


def _around(value: int, usual_start: int) -> range:
    start = usual_start if usual_start <= value < usual_start + _SPAN else value - _SPAN // 2
    return range(start, start + _SPAN)


def _of_tensor(name: str, info: TensorInfo) -> Iterator[tuple[str, Parameter]]:
    def setter(argument: str, axis: int | None = None) -> Callable[[Config, Any], Config]:
        def change(config: Config, value: Any) -> Config:
            old = getattr(config, name)
            if axis is not None:
                items = getattr(old, argument) or ((0, 0),) * old.rank
                value = (*items[:axis], value, *items[axis + 1 :])
            return _set(name, config, old.replace(**{argument: value}))

        return change

    for axis, size in enumerate(info.shape):
        sizes = [*_around(size or 0, 0), None]
        yield f"shape[{axis}]", Parameter(sizes, size, setter("shape", axis), _size)
    yield "dtype", Parameter([each.name for each in ALL], info.dtype.name, setter("dtype"))
    for axis, pair in enumerate(info.padding or ()):
        pairs = sorted({(0, 0), (0, 1), (0, 2), (0, 4), (1, 0), (1, 1), pair})
        yield f"padding[{axis}]", Parameter(pairs, pair, setter("padding", axis))
    if info.rank > 1:
        row_major = tuple(range(info.rank))
        named = [order for order in LAYOUTS.values() if len(order) == info.rank]
        orders = list(dict.fromkeys([row_major, *named, row_major[::-1], info.layout or row_major]))
        yield "layout", Parameter(orders, info.layout, setter("layout"), _layout)


def _set(name: str, config: Config, value: Any) -> Config:
    return config.replace(**{name: value})


def _size(size: int | None) -> str:
    return "?" if size is None else str(size)


def _layout(order: tuple[int, ...]) -> str:
    return layout_name(order) or str(order)
