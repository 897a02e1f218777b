"""The pieces that every view is made of. A plain `str` is always escaped."""

import html
from collections.abc import Iterable, Sequence

from acl_py.display.text import shorten as shorten

GREEN, RED, AMBER, BLUE, GREY = "#1f883d", "#d1242f", "#a86a00", "#2f6fdb", "#6e7781"
LINE = "1px solid rgba(128,128,128,0.3)"
MONO = "font-family:ui-monospace,Menlo,Consolas,monospace;font-size:12px"
_TEXT = "font-family:system-ui,sans-serif;font-size:13px;line-height:1.5;overflow-wrap:break-word"


class Html(str):
    """Text that is already markup. As a cell's last value, a notebook shows it."""

    def _repr_html_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return "<a view, for a notebook to show>"


def join(parts: Iterable[str], between: str = "") -> Html:
    return Html(between.join(p if isinstance(p, Html) else html.escape(p) for p in parts))


def tag(name: str, *content: str, style: str = "", **attributes: str) -> Html:
    given = {"style": style, **attributes}
    written = "".join(f' {key}="{html.escape(value)}"' for key, value in given.items() if value)
    return Html(f"<{name}{written}>{join(content)}</{name}>")


def tint(colour: str, alpha: float = 0.12) -> str:
    """A wash of `colour` that text can be read on, over a light or a dark page."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{alpha})"


def code(text: str) -> Html:
    return tag("span", shorten(text), style=MONO)


def muted(*content: str) -> Html:
    return tag("span", *content, style="opacity:0.72")


def line(*content: str, gap: int = 0) -> Html:
    return tag("div", *content, style=f"margin-top:{gap}px" if gap else "")


def badge(text: str, colour: str) -> Html:
    shape = "padding:1px 8px;border-radius:9px;font-size:12px;font-weight:600;white-space:nowrap"
    return tag("span", text, style=f"background-color:{colour};color:#fff;{shape}")


def swatch(colour: str, *label: str) -> Html:
    """One entry of a legend."""
    box = f"display:inline-block;width:11px;height:11px;border-radius:2px;background-color:{colour}"
    entry = "display:inline-block;margin-right:14px;font-size:12px"
    return tag("span", tag("span", style=box), " ", *label, style=entry)


def note(colour: str, *content: str) -> Html:
    edge = f"border-left:3px solid {colour};border-radius:3px;background-color:{tint(colour)}"
    return tag("div", *content, style=f"{edge};padding:6px 10px;margin-top:6px")


def listing(text: str) -> Html:
    """Preformatted text, in full."""
    box = f"padding:8px 10px;margin:6px 0 0 0;border-radius:4px;background-color:{tint(GREY)}"
    flow = "white-space:pre;overflow:auto;max-height:420px;line-height:1.45"
    return tag("div", text, style=f"{MONO};{box};{flow}")


def folded(summary: str, *content: str, opened: bool = False) -> Html:
    head = tag("summary", summary, style="cursor:pointer;display:list-item")
    return tag("details", head, *content, style="margin-top:8px", open="open" if opened else "")


def table(rows: Iterable[Sequence[str]], head: Sequence[str] = ()) -> Html:
    # Each property here overrides one that notebooks set on every table.
    cell = f"text-align:left;vertical-align:top;padding:3px 14px 3px 0;border-bottom:{LINE}"

    def row(kind: str, cells: Iterable[str], style: str) -> Html:
        cells = (tag(kind, each, style=style) for each in cells)
        return tag("tr", *cells, style="background-color:transparent")

    body = [row("th", map(muted, head), f"{cell};font-weight:400")] if head else []
    body += [row("td", cells, cell) for cells in rows]
    whole = "border-collapse:collapse;margin:6px 0 0 0;font-size:13px;table-layout:auto"
    return tag("table", *body, style=whole)


def text(*content: str) -> Html:
    """A block in our type, for where there is no card around it."""
    return tag("div", *content, style=_TEXT)


def card(title: Sequence[str], *content: str) -> Html:
    frame = f"border:{LINE};border-radius:6px;padding:10px 14px;margin:4px 0;max-width:900px"
    heading = tag("div", join(title, " &nbsp;"), style="font-size:14px")
    return tag("div", heading, *content, style=f"{frame};{_TEXT};overflow:auto")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
