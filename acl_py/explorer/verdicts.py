"""Our verdict beside each profile's, with buttons that apply suggestions."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from acl_py.display import checklist, markup
from acl_py.display.markup import Html, code, join, line, muted, tag
from acl_py.validate import Config, Finding, Status
from acl_py.validate.profiles import PROFILES
from acl_py.validate.repair.suggestions import suggest

OURS = "acl_py"  # what stands for no profile
_BUTTONS = 2


class VerdictCard:
    """One profile's card, or with None our own. Its CSS class is `acl-verdict-` and its name."""

    def __init__(self, profile: str | None, apply: Callable[[Config], None]) -> None:
        self._profile, self._apply = profile, apply
        self._suggestions: tuple[Config, ...] = ()
        self.text = widgets.HTML(layout={"margin": "0"})
        self.buttons = [self._button(at) for at in range(_BUTTONS)]
        self._labels = [widgets.HTML(layout={"flex": "1", "min_width": "0"}) for _ in self.buttons]
        self._rows = [
            widgets.HBox(pair, layout={"align_items": "center", "margin": "6px 0 0 0"})
            for pair in zip(self.buttons, self._labels, strict=True)
        ]
        layout = {"border": markup.LINE, "padding": "8px 12px", "min_width": "0"}
        self.box = widgets.VBox([self.text, *self._rows], layout=layout)
        self.box.add_class(f"acl-verdict-{profile or 'ours'}")

    def show(self, config: Config, *, stale: bool) -> None:
        """A `stale` verdict is of fields that have since changed, so it cannot be applied."""
        (self.box.add_class if stale else self.box.remove_class)("acl-stale")
        for button in self.buttons:
            button.disabled = stale
        status = config.replace(profile=self._profile).validate()
        ours = config.replace(profile=None).validate()
        self._suggestions = suggest(status.config, heed_warnings=bool(status))[:_BUTTONS]
        self.text.value = _summary(status, ours)
        for at, (row, label) in enumerate(zip(self._rows, self._labels, strict=True)):
            offered = at < len(self._suggestions)
            row.layout.display = None if offered else "none"
            changes = self._suggestions[at].changes if offered else ()
            label.value = markup.text(*(line(checklist.changes([each])) for each in changes))

    def _button(self, at: int) -> Any:
        layout = {"width": "64px", "margin": "0 6px 0 0", "flex": "none"}
        button = widgets.Button(description="Apply", layout=layout)
        button.button_style = "" if at else "primary"
        button.on_click(lambda _: self._clicked(at))
        return button

    def _clicked(self, at: int) -> None:
        # A click may arrive after the edit that hid or disabled its button.
        if at < len(self._suggestions) and not self.buttons[at].disabled:
            self._apply(self._suggestions[at])


def _summary(status: Status, ours: Status) -> Html:
    profile = status.config.profile
    states = [state for state, findings in status._groups() for _ in findings]
    name = markup.shorten(profile or OURS, 40)
    known = PROFILES.get(profile or "")
    library = known.library if known else "Our own rules" * (not profile)
    parts = [line(tag("b", name), Html(" &nbsp;"), checklist.verdict(states)), line(muted(library))]
    inherited = {each.rule for each in ours.violations} if profile else set()
    if inherited:
        parts.append(markup.note(markup.RED, "It refuses whatever acl_py does."))
    parts += [
        _finding(each, markup.RED) for each in status.violations if each.rule not in inherited
    ]
    parts += [_finding(each, markup.AMBER) for each in status.warnings]
    if status and status.deferred:
        deferred = join((code(each.rule) for each in status.deferred), ", ")
        parts.append(markup.note(markup.BLUE, "Decided at run time: ", deferred))
    if not states and not profile:
        parts.append(markup.note(markup.GREEN, "It runs, and gives the reference's answer."))
    return markup.text(*parts)


def _finding(finding: Finding, colour: str) -> Html:
    rule = line(tag("b", code(finding.rule)))
    return markup.note(
        colour, rule, line(finding.message), line(muted(code(markup.shorten(finding.got, 120))))
    )
