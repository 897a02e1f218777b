"""A verdict as a checklist of rules."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from acl_py.display import markup
from acl_py.display.markup import Html, badge, code, counted, join, line, muted, note, tag

_COLOURS = {"error": markup.RED, "warning": markup.AMBER, "deferred": markup.BLUE}
_SIGNS = {"error": "✗", "warning": "!", "deferred": "?", "passed": "✓", "blocked": "·"}


class Item(NamedTuple):
    """One rule, with what it needs and what it saw."""

    state: Literal["error", "warning", "deferred", "passed", "blocked"]
    rule: str
    message: str
    needs: str
    got: str


def verdict(states: Sequence[str]) -> Html:
    """One badge for rules in these states."""
    if "error" in states:
        return badge("refused", markup.RED)
    if "warning" in states:
        return badge(f"accepted, {counted(states.count('warning'), 'warning')}", markup.AMBER)
    if "deferred" in states:
        return badge("accepted so far", markup.BLUE)
    return badge("accepted", markup.GREEN)


def checklist(subject: str, items: Sequence[Item], suggestions: Sequence[Sequence[str]]) -> Html:
    """What needs attention comes first. Each suggestion is a list of changes."""
    tries = [line(muted("or " if at else "try "), changes(s)) for at, s in enumerate(suggestions)]
    return markup.card(
        [verdict([item.state for item in items]), tag("b", markup.shorten(subject))],
        findings(items),
        note(markup.GREEN, *tries) if tries else "",
        others(items, opened=not any(item.state in _COLOURS for item in items)),
    )


def changes(listed: Sequence[str]) -> Html:
    return join((code(change.replace(" -> ", " → ")) for change in listed), "; ")


def findings(items: Sequence[Item]) -> Html:
    """The rules that failed, warned or were deferred."""
    return join(_finding(item) for state in _COLOURS for item in items if item.state == state)


def others(items: Sequence[Item], *, opened: bool = False) -> Html:
    """The rules that hold, and those that a failure kept from being checked."""
    rest = [item for item in items if item.state not in _COLOURS]
    blocked = sum(item.state == "blocked" for item in rest)
    summary = f"{counted(len(rest) - blocked, 'rule')} passed"
    summary += f", {blocked} not checked" * bool(blocked)
    rows = [
        (
            tag(
                "span", _sign(item, markup.GREEN), " ", code(item.rule), style="white-space:nowrap"
            ),
            join([line(code(item.needs)), line(muted(code(item.got)))])
            if item.state == "passed"
            else muted("not checked: it builds on a rule that failed"),
        )
        for item in rest
    ]
    scrolling = tag("div", markup.table(rows), style="max-height:380px;overflow:auto")
    return markup.folded(muted(summary), scrolling, opened=opened)


def _sign(item: Item, colour: str) -> Html:
    colour = markup.GREY if item.state == "blocked" else colour
    return tag("b", _SIGNS[item.state], style=f"color:{colour};display:inline-block;width:12px")


def _finding(item: Item) -> Html:
    def labelled(label: str, text: str) -> Html:
        name = tag("span", muted(label), style="display:inline-block;width:48px;margin-left:-48px")
        return tag("div", name, code(text), style="margin-left:64px")

    colour = _COLOURS[item.state]
    message = "decided at run time" if item.state == "deferred" else item.message
    head = line(_sign(item, colour), " ", tag("b", code(item.rule)), Html(" &nbsp;"), message)
    return note(colour, head, labelled("needs", item.needs), labelled("got", item.got))
