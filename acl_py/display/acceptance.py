"""A map of verdicts over two parameters."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from acl_py.display import markup
from acl_py.display.markup import Html, code, join, line, muted, shorten, swatch, tag

# No green, which is kept for acceptance. A letter in each cell tells them apart without colour.
_COLOURS = ("#d1495b", "#7b5cd6", "#c96a12", "#2f7fc1", "#b8489f", "#8a6d4b", "#4f5d95", "#8c2f39")


class Cell(NamedTuple):
    """The first rule that refuses, if any, and a line for the pointer to show."""

    rule: str | None
    detail: str
    warned: bool = False


class Scale(NamedTuple):
    """One side of the map. `current` is the place of the value that is now set."""

    name: str
    labels: Sequence[str]
    current: int | None


def acceptance(across: Scale, down: Scale, cells: Sequence[Sequence[Cell]]) -> Html:
    """`cells` has a row for each of `down`'s labels."""
    counts = Counter(cell.rule for row in cells for cell in row if cell.rule)
    keys = {
        rule: (_COLOURS[at % len(_COLOURS)], chr(ord("A") + at % 26))
        for at, (rule, _) in enumerate(counts.most_common())
    }
    accepted, warned = (markup.tint(markup.GREEN, 0.3), "✓"), (markup.tint("#e0a000", 0.45), "!")

    def box(cell: Cell, here: bool) -> Html:
        colour, sign = keys[cell.rule] if cell.rule else warned if cell.warned else accepted
        style = f"background-color:{colour};text-align:center;border-radius:3px;height:24px"
        style += ";min-width:26px;padding:0" + ";color:#fff" * bool(cell.rule)
        style += ";outline:2px solid var(--jp-ui-font-color0,#888)" * here
        return tag("td", sign, style=style, title=shorten(cell.detail))

    def label(text: str, style: str) -> Html:
        return tag("td", muted(code(shorten(text, 28))), style=f"white-space:nowrap;{style}")

    upright = max(map(len, across.labels)) > 3
    turn = "writing-mode:vertical-rl;transform:rotate(180deg);margin:auto" * upright
    heads = [
        tag("td", tag("div", muted(code(shorten(text, 28))), style=turn), style=_HEAD)
        for text in across.labels
    ]
    title = tag("td", tag("b", across.name), colspan=str(len(heads)), style="text-align:center")
    corner = tag("td", tag("b", down.name), style="text-align:right;vertical-align:bottom")
    rows = [tag("tr", tag("td"), title), tag("tr", corner, *heads)]
    for y, (text, row) in enumerate(zip(down.labels, cells, strict=True)):
        boxes = (box(cell, (x, y) == (across.current, down.current)) for x, cell in enumerate(row))
        rows.append(tag("tr", label(text, "text-align:right;padding-right:6px"), *boxes))
    legend = [swatch(accepted[0], "✓ accepted")]
    if any(cell.warned for row in cells for cell in row):
        legend.append(swatch(warned[0], "! accepted with a warning"))
    legend += [swatch(colour, f"{sign} ", code(rule)) for rule, (colour, sign) in keys.items()]
    style = "border-collapse:separate;border-spacing:2px;font-size:12px;line-height:1.3"
    return join([tag("table", *rows, style=style), line(*legend, gap=8)])


_HEAD = "text-align:center;vertical-align:bottom;white-space:nowrap;padding:2px 0"
