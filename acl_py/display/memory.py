"""A tensor as it lies in memory."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from acl_py.display.markup import Html, card, code, counted, line, muted, swatch, table, tag
from acl_py.display.picture import PALE_BLUE, SAND, Grid, Positions, abridge, draw

_PLANES = 4


class ShownAxis(NamedTuple):
    """`size` and `stride` are None while they are not known."""

    number: int
    size: int | None
    before: int
    after: int
    stride: int | None

    def holds(self, at: int) -> bool:
        return at >= 0 and (self.size is None or at < self.size)

    def label(self, at: int) -> str:
        return str(at) if self.holds(at) and self.number >= 0 else ""

    def positions(self, room: int) -> Positions:
        if self.size is None:
            return abridge(-self.before, None, [0], room)
        return abridge(-self.before, self.size + self.after, [0, self.size], room)


_NO_AXIS = ShownAxis(-1, 1, 0, 0, 0)


def memory(
    title: str, axes: Sequence[ShownAxis], start: int | None, facts: Sequence[str], name: str = ""
) -> Html:
    """`axes` are outermost first, as drawn. `start` is the address of the first element."""
    rows = [
        (
            str(axis.number),
            "dynamic" if axis.size is None else f"{axis.size:,}",
            f"{axis.before:,} before, {axis.after:,} after" if axis.before or axis.after else "",
            "?" if axis.stride is None else f"{axis.stride:,}",
        )
        for axis in sorted(axes)
    ]
    empty = any(axis.size == 0 for axis in axes)
    return card(
        [tag("b", name or "TensorInfo"), code(title)],
        line(muted(" · ".join(facts))),
        *([] if empty else _picture(axes, start, title)),
        table(rows, ("axis", "size", "padding", "stride")) if rows else "",
    )


def _picture(axes: Sequence[ShownAxis], start: int | None, title: str) -> list[Html]:
    drawn = [_NO_AXIS] * (2 - len(axes)) + list(axes)
    *outer, down, across = drawn
    planes = math.prod(axis.size or 1 for axis in outer)
    shown = range(planes) if planes <= _PLANES else (0, 1, planes - 1)

    def grid(plane: int) -> Grid:
        index = _unravel(plane, outer)

        def cell(row: int, column: int) -> tuple[str, str]:
            fill = PALE_BLUE if down.holds(row) and across.holds(column) else SAND
            if start is None:
                return fill, ""
            steps = zip((*index, row, column), (*outer, down, across), strict=True)
            address = str(start + sum(at * (axis.stride or 0) for at, axis in steps))
            return fill, address if len(address) < 8 else f"…{address[-5:]}"

        fixed = {axis.number: str(at) for axis, at in zip(outer, index, strict=True)}
        key = ", ".join(fixed.get(number, ":") for number in range(len(axes)))
        rows, columns = down.positions(8), across.positions(10 if outer else 18)
        return Grid(f"[{key}]" if outer else "", rows, columns, cell, down.label, across.label)

    legend = [swatch(PALE_BLUE, "element")]
    if any(axis.before or axis.after for axis in (down, across)):
        legend.append(swatch(SAND, "padding"))
    ways = [
        f"axis {axis.number} runs {way}"
        for axis, way in ((down, "down"), (across, "across"))
        if axis is not _NO_AXIS
    ]
    notes = ["Cells show addresses, in elements"] * (start is not None) + ways
    if len(shown) < planes:
        notes.append(f"{len(shown)} of {counted(planes, 'plane')}")
    if any(axis.before or axis.after for axis in outer):
        notes.append("planes of padding are not drawn")
    picture = draw([grid(plane) for plane in shown], f"The memory of {title}")
    return [picture, line(*legend, muted(" · ".join(notes)))]


def _unravel(flat: int, axes: Sequence[ShownAxis]) -> list[int]:
    index = []
    for axis in reversed(axes):
        flat, at = divmod(flat, axis.size or 1)
        index.append(at)
    return index[::-1]
