"""The Map: a draft's parameters, and the verdicts that typing any two of them would give."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from acl_py.display import markup
from acl_py.display.acceptance import Cell, Scale, acceptance
from acl_py.display.markup import Html, join, line, muted, note, tag
from acl_py.dtypes import ALL
from acl_py.explorer import texts
from acl_py.explorer.draft import Draft, Sheet, Unfinished
from acl_py.explorer.verdicts import OURS
from acl_py.tensor_info import LAYOUTS, TensorInfo, layout_name

_SPAN = 13  # how many integers are tried
_NO_TENSOR = "(no such tensor)"
_HELP = "A cell has the colour of the first rule that refuses it. Point at one for more."


class Parameter(NamedTuple):
    """A field to vary, or one of the `items` that it lists. `values` are as they would be typed."""

    field: str
    values: Sequence[str]
    current: str
    axis: int = 0
    items: Sequence[str] = ("",)


def parameters(sheet: Sheet) -> dict[str, Parameter]:
    """By name: each size, dtype, padding and layout, each attribute, and the profile."""
    config, found = sheet.config, dict[str, Parameter]()
    for name, info in config.operands.items():
        found.update(_of_tensor(name, info, sheet.complete))
    for name, domain in config.schema().attributes.items():
        value = getattr(config, name)
        numbers = _around(value if type(value) is int else 0, -4) if domain.integers else ()
        others = [value] * (domain.is_open and not domain.integers)
        options = (*numbers, *domain.choices, *others)
        values = list(dict.fromkeys(texts.written_attribute(domain, each) for each in options))
        found[name] = Parameter(name, values, texts.written_attribute(domain, value))
    found["profile"] = Parameter("profile", [OURS, *config.profiles], sheet.profile or OURS)
    return found


def most_telling(sheet: Sheet) -> list[str]:
    """The parameters' names, first those that can turn the verdict, by the most rules."""

    def variety(parameter: Parameter) -> tuple[bool, int]:
        rules = {_cell(sheet, {"": (parameter, value)}).rule for value in parameter.values}
        return None in rules and len(rules) > 1, len(rules)

    found = parameters(sheet)
    ranked = sorted(found, key=lambda name: variety(found[name]), reverse=True)
    return sorted(ranked, key=lambda name: name == "profile")  # its verdicts are on show already


def verdicts(sheet: Sheet, across: str, down: str) -> list[list[Cell]]:
    """A row for each value of `down`."""
    found = parameters(sheet)
    x, y = found[across], found[down]
    return [[_cell(sheet, {across: (x, a), down: (y, b)}) for a in x.values] for b in y.values]


def draw(sheet: Sheet) -> Html:
    found, (across, down) = parameters(sheet), sheet.axes
    if missing := [name for name in sheet.axes if name not in found]:
        return note(markup.AMBER, f"The fields now have no {missing[0]}: restore or change it.")
    if across == down:
        return note(markup.AMBER, "Choose two different parameters.")

    def scale(name: str) -> Scale:
        values, current = found[name].values, found[name].current
        return Scale(name, values, values.index(current) if current in values else None)

    whose = "each profile" if "profile" in sheet.axes else sheet.profile or OURS
    table = acceptance(scale(across), scale(down), verdicts(sheet, across, down))
    return join([line("Verdicts of ", tag("b", whose), gap=6), table, muted(_HELP)])


def _cell(sheet: Sheet, settings: Mapping[str, tuple[Parameter, str]]) -> Cell:
    where = ", ".join(f"{name} = {value}" for name, (_, value) in settings.items())
    lists: dict[str, list[str]] = {}
    for parameter, value in settings.values():
        lists.setdefault(parameter.field, list(parameter.items))[parameter.axis] = value
    typed = {field: ", ".join(items) for field, items in lists.items()}
    profile = typed.pop("profile", sheet.profile)
    try:
        config = sheet.complete.edited(typed).read()
    except Unfinished as error:
        return Cell(_NO_TENSOR, f"{where}\n{error}")
    status = config.replace(profile=None if profile == OURS else profile).validate()
    findings = status.violations or status.warnings or status.deferred
    detail = "\n".join([where, *(f"{each.rule}: {each.message}" for each in findings)])
    caveat = "!" if status.warnings else "?" if status.deferred else "✓"
    return Cell(None, detail, caveat) if status else Cell(findings[0].rule, detail)


def _around(value: int, usual_start: int) -> range:
    start = usual_start if usual_start <= value < usual_start + _SPAN else value - _SPAN // 2
    return range(start, start + _SPAN)


def _of_tensor(name: str, info: TensorInfo, draft: Draft) -> Iterator[tuple[str, Parameter]]:
    sizes = ["?" if size is None else str(size) for size in info.shape]
    for axis, size in enumerate(info.shape):
        values = [*map(str, _around(size or 0, 0)), "?"]
        yield f"{name}.shape[{axis}]", Parameter(f"{name}.shape", values, sizes[axis], axis, sizes)
    field = f"{name}.dtype"
    yield field, Parameter(field, [each.name for each in ALL], info.dtype.name)
    typed = draft.fields[f"{name}.strides"].strip().lower()
    if info.padding is None or info.layout is None or typed not in ("", "none"):
        return  # strides stand in place of both
    field, padding = f"{name}.padding", [str(pair) for pair in info.padding]
    for axis, pair in enumerate(info.padding):
        values = [*map(str, sorted({(0, 0), (0, 1), (0, 2), (0, 4), (1, 0), (1, 1), pair}))]
        yield f"{field}[{axis}]", Parameter(field, values, padding[axis], axis, padding)
    if info.rank > 1:
        field, row_major = f"{name}.layout", tuple(range(info.rank))
        named = [order for order in LAYOUTS.values() if len(order) == info.rank]
        orders = dict.fromkeys([row_major, *named, row_major[::-1], info.layout])
        yield field, Parameter(field, [*map(_layout, orders)], _layout(info.layout))


def _layout(order: tuple[int, ...]) -> str:
    return layout_name(order) or str(order)
