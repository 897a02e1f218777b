"""A window over its tensor, with its steps and its tail."""

from collections.abc import Sequence
from typing import NamedTuple

from acl_py.display.markup import Html, card, code, counted, join, line, muted, swatch, table, tag
from acl_py.display.picture import DEEP_BLUE, FAINT, PALE_BLUE, SAND, Grid, Positions, abridge, draw


class Span(NamedTuple):
    """One axis of a window, and the tensor's size along it."""

    start: int
    end: int | None
    step: int
    size: int | None

    @property
    def tail(self) -> int:
        return 0 if self.end is None else (self.end - self.start) % self.step

    def holds(self, at: int) -> bool:
        return at >= self.start and (self.end is None or at < self.end)

    def positions(self, room: int) -> Positions:
        if self.end is None:
            return abridge(0, None, [self.start, self.start + self.step], room)
        marks = [self.start, min(self.start + self.step, self.end), self.end - self.tail, self.end]
        return abridge(0, max(self.end, self.size or 0), marks, room)

    def work(self) -> str:
        if self.end is None:
            return "known at run time"
        steps = counted((self.end - self.start) // self.step, "step")
        return f"{steps} and a tail of {self.tail:,}" if self.tail else steps


def window(spans: Sequence[Span]) -> Html:
    rows = [
        (str(axis), f"{s.start:,}", "?" if s.end is None else f"{s.end:,}", f"{s.step:,}", s.work())
        for axis, s in enumerate(spans)
    ]
    return card(
        [tag("b", "Window"), code(str([span[:3] for span in spans]))],
        _picture(spans),
        table(rows, ("axis", "start", "end", "step", "work")) if rows else "",
    )


def _picture(spans: Sequence[Span]) -> Html:
    """Two of the axes: the one that is cut into vectors, and one other."""
    if any(span.size == 0 for span in spans):
        return line(muted("The tensor is empty."))
    by_interest = sorted(range(len(spans)), key=lambda at: (_in_vectors(spans[at]), at))[-2:]
    down, across = [Span(0, 1, 1, 1)] * (2 - len(by_interest)) + [spans[at] for at in by_interest]
    fills: set[str] = set()

    def cell(row: int, column: int) -> tuple[str, str]:
        parity = (row - down.start) // down.step + (column - across.start) // across.step
        fill = (DEEP_BLUE, PALE_BLUE)[parity % 2]
        if not (down.holds(row) and across.holds(column)):
            fill = FAINT
        elif across.end is not None and column >= across.end - across.tail:
            fill = SAND
        fills.add(fill)
        return fill, ""

    label = str if len(spans) > 1 else lambda at: ""
    grid = Grid("", down.positions(8), across.positions(28), cell, label)
    picture = draw([grid], "A window's steps over its tensor")
    meanings = {DEEP_BLUE: "a step", PALE_BLUE: "the next", SAND: "tail", FAINT: "outside"}
    legend = [swatch(fill, meaning) for fill, meaning in meanings.items() if fill in fills]
    ways = zip(reversed(by_interest), ("across", "down"), strict=False)
    return join([picture, line(*legend, muted(" · ".join(f"axis {a} runs {w}" for a, w in ways)))])


def _in_vectors(span: Span) -> bool:
    return span.step > 1 and span.step != span.size
