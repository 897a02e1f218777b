"""A map of verdicts over two parameters."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from acl_py.display import markup
from acl_py.display.markup import Html, code, line, muted, shorten, swatch, tag

# Refusals are pale, so that acceptance stands out. A letter tells them apart without colour.
_COLOURS = ("#d1495b", "#7b5cd6", "#e08a00", "#2f9fc1", "#b8489f", "#8a6d4b", "#4f5d95", "#8c2f39")
_ACCEPTED = {
    "✓": (markup.GREEN, "accepted"),
    "!": (markup.AMBER, "accepted with a warning"),
    "?": (markup.BLUE, "decided at run time"),
}
_HEAD = "text-align:center;vertical-align:bottom;white-space:nowrap;padding:2px 3px"


class Cell(NamedTuple):
    """The first rule that refuses, if any, and a line for the pointer to show."""

    rule: str | None
    detail: str
    sign: str = "✓"  # of an accepted cell: or "!" with a warning, or "?" if undecided


class Scale(NamedTuple):
    """One side of the map. `current` is the place of the value that is now set."""

    name: str
    labels: Sequence[str]
    current: int | None


def acceptance(across: Scale, down: Scale, cells: Sequence[Sequence[Cell]]) -> Html:
    """`cells` has a row for each of `down`'s labels."""
    counts = Counter(cell.rule for row in cells for cell in row if cell.rule)
    keys = {
        rule: (markup.tint(_COLOURS[at % len(_COLOURS)], 0.4), chr(ord("A") + at % 26))
        for at, (rule, _) in enumerate(counts.most_common())
    }

    def box(cell: Cell, here: bool) -> Html:
        colour, sign = keys[cell.rule] if cell.rule else (_ACCEPTED[cell.sign][0], cell.sign)
        style = f"background-color:{colour};text-align:center;border-radius:3px;height:24px"
        style += ";width:26px;padding:0" + ";color:#fff" * (not cell.rule)
        style += ";outline:2px solid var(--jp-ui-font-color0,#888)" * here
        return tag("td", sign, style=style, title=shorten(cell.detail))

    def label(text: str, style: str) -> Html:
        return tag("td", muted(code(shorten(text, 28))), style=f"white-space:nowrap;{style}")

    upright = max(map(len, across.labels)) * len(across.labels) > 90
    turn = "writing-mode:vertical-rl;transform:rotate(180deg);margin:auto" * upright
    named = {"class": "acl-column"} if max(map(len, across.labels)) > 2 else {}  # see explorer.css
    heads = [
        tag("td", tag("div", muted(code(shorten(text, 28))), style=turn, **named), style=_HEAD)
        for text in across.labels
    ]
    title = tag("td", tag("b", across.name), colspan=str(len(heads)), style="text-align:center")
    corner = tag("td", tag("b", down.name), style=f"{_HEAD};text-align:right")
    rows = [tag("tr", tag("td"), title), tag("tr", corner, *heads)]
    for y, (text, row) in enumerate(zip(down.labels, cells, strict=True)):
        boxes = (box(cell, (x, y) == (across.current, down.current)) for x, cell in enumerate(row))
        rows.append(tag("tr", label(text, "text-align:right;padding-right:6px"), *boxes))
    signs = {cell.sign for row in cells for cell in row if not cell.rule}
    legend = [swatch(fill, f"{s} {text}") for s, (fill, text) in _ACCEPTED.items() if s in signs]
    legend += [swatch(colour, f"{sign} ", code(rule)) for rule, (colour, sign) in keys.items()]
    style = "border-collapse:separate;border-spacing:2px;font-size:12px;line-height:1.3"
    return tag("div", tag("table", *rows, style=style), line(*legend, gap=8), style="margin:6px 0")
