"""Grids of cells as SVG, abridged where they are large."""

import html
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias
from urllib.parse import quote

from acl_py.display.markup import Html

# An image cannot see the page's theme: cells are opaque, and labels a grey that suits both.
PALE_BLUE, DEEP_BLUE, SAND, FAINT = "#c5dcfa", "#8fb8f2", "#f6d391", "#8888882e"
_INK, _LABEL = "#1c2733", "#7d8590"
_ROW, _LETTER, _WIDEST = 22, 6.2, 820

Positions: TypeAlias = Sequence[int | None]  # None stands for some that are left out


class Grid(NamedTuple):
    """`cell(row, column)` gives a fill and a text. `label` names a row's or column's position."""

    title: str
    rows: Positions
    columns: Positions
    cell: Callable[[int, int], tuple[str, str]]
    row_label: Callable[[int], str] = str
    column_label: Callable[[int], str] = str


def abridge(start: int, end: int | None, marks: Iterable[int], room: int) -> Positions:
    """About `room` positions of a range: its ends, and both sides of each boundary in `marks`."""
    if end is None:
        return [*abridge(start, max(0, start, *marks) + 3, marks, room), None]
    if end - start <= room:
        return range(start, end)
    edges, kept = {start, end, *marks}, set[int]()
    for reach in range(1, room):
        near = {at for edge in edges for at in range(edge - reach, edge + reach)}
        near = {at for at in near if start <= at < end}
        if kept and len(near) >= room:
            break
        kept = near
    positions: list[int | None] = []
    for at in sorted(kept):
        if at > start and at - 1 not in kept:
            positions.append(at - 1 if at - 2 in kept else None)
        positions.append(at)
    return positions


def draw(grids: Sequence[Grid], description: str) -> Html:
    """The grids side by side, wrapping as text does."""
    parts, x, y, width, height = [], 0, 0, 0, 0
    for grid in grids:
        shapes, across, down = _shapes(grid)
        if x and x + across > _WIDEST:
            x, y = 0, height + 10
        parts.append(f"<g transform='translate({x} {y})'>{shapes}</g>")
        width, height, x = max(width, x + across), max(height, y + down), x + across + 18
    svg = (
        f"<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' "
        f"viewBox='0 0 {width} {height}' font-family='Menlo,Consolas,monospace' font-size='10' "
        f"text-anchor='middle' fill='{_LABEL}'>{''.join(parts)}</svg>"
    )
    source = "data:image/svg+xml," + quote(svg, safe=" <>='/:,()")
    style = "max-width:100%;margin:8px 0 2px 0;display:block;background-color:transparent"
    return Html(f'<img src="{source}" alt="{html.escape(description)}" style="{style}">')


def _shapes(grid: Grid) -> tuple[str, int, int]:
    rows, columns = ([at for at in axis if at is not None] for axis in (grid.rows, grid.columns))
    cells = {(row, column): grid.cell(row, column) for row in rows for column in columns}
    texts = [*(text for _, text in cells.values()), *map(grid.column_label, columns)]
    pitch = max(_ROW, _width(texts) + 6)
    left, top = _width(map(grid.row_label, rows)) + 6, 30 if grid.title else 14
    shapes = [_text(left, 10, grid.title, "text-anchor='start'")]
    for across, column in enumerate(grid.columns):
        label = "" if column is None else grid.column_label(column)
        shapes.append(_text(left + across * pitch + pitch // 2 - 1, top - 4, label))
    for down, row in enumerate(grid.rows):
        y = top + down * _ROW
        label = "" if row is None else grid.row_label(row)
        shapes.append(_text(left - 5, y + 14, label, "text-anchor='end'"))
        for across, column in enumerate(grid.columns):
            x = left + across * pitch
            middle = x + pitch // 2 - 1
            if row is None or column is None:
                shapes.append(_text(middle, y + 14, "…" if column is None else "⋮"))
                continue
            fill, text = cells[row, column]
            size = f"width='{pitch - 2}' height='{_ROW - 2}'"
            shapes.append(f"<rect x='{x}' y='{y}' {size} rx='3' fill='{fill}'/>")
            shapes.append(_text(middle, y + 14, text, f"fill='{_INK}'"))
    across = left + max(pitch * len(grid.columns), _width([grid.title]))
    return "".join(shapes), across, top + _ROW * len(grid.rows)


def _width(texts: Iterable[str]) -> int:
    return round(_LETTER * max(map(len, texts), default=0))


def _text(x: int, y: int, text: str, more: str = "") -> str:
    return f"<text x='{x}' y='{y}' {more}>{html.escape(text)}</text>" if text else ""
