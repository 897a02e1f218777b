"""The fields of one operator, built from its declaration."""

from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets as widgets

from acl_py.display import markup
from acl_py.display.markup import muted, shorten, tag
from acl_py.dtypes import ALL
from acl_py.explorer import texts
from acl_py.explorer.draft import ABSENT, Draft
from acl_py.kernels.core.kernel import KERNELS
from acl_py.validate.roles import Role

_COLUMNS = ("shape", "dtype", "padding", "layout", "strides", "offset")


class Field:
    """A control with a label and room for a message. Its CSS class is `acl-` and its name.

    It is a menu if there are `choices`.
    """

    def __init__(self, name: str, choices: list[str], typed: Callable[[str, str], None]) -> None:
        self._choices, self._showing = choices, False
        self.control = widgets.Dropdown() if choices else widgets.Text()
        self.control.tooltip = name
        self.control.observe(lambda edit: None if self._showing else typed(name, edit.new), "value")
        self.message = widgets.HTML()
        label = widgets.HTML(muted(name.rpartition(".")[2])).add_class("acl-label")
        self.box = widgets.VBox([label, self.control, self.message])
        self.box.add_class("acl-field").add_class(f"acl-{name.replace('.', '-')}")

    def show(self, text: str, fault: str) -> None:
        self._showing = True
        if self._choices:  # A loaded value that is not among them is kept, for its rule to refuse.
            options = ((shorten(each, 30), each) for each in [*self._choices, text])
            self.control.options = tuple(dict.fromkeys(options))
        self.control.value = text
        self._showing = False
        style = f"font-size:12px;line-height:1.3;padding:2px 4px;border-top:2px solid {markup.RED}"
        style += f";background-color:{markup.tint(markup.RED)};overflow-wrap:anywhere"
        self.message.value = tag("div", shorten(fault), style=style, role="alert")
        self.message.layout.display = None if fault else "none"


class Form:
    """Shows a draft, and calls `changed` with another at each edit by the user.

    Attributes:
        fields: By name, as in the draft.
        infer: The checkbox that leaves the outputs out, for an operator that can infer them.
    """

    def __init__(self, draft: Draft, changed: Callable[[Draft], None]) -> None:
        kind = KERNELS[draft.op].config_type
        self._draft, self._changed = draft, changed
        self._inferred = tuple(kind.schema().inferred)
        self.fields: dict[str, Field] = {}
        rows = []
        for name, role in kind.schema().roles.items():
            dtypes = [each.name for each in ALL] + [ABSENT] * (role is Role.OPTIONAL_INPUT)
            cells = [self._field(f"{name}.{key}", dtypes * (key == "dtype")) for key in _COLUMNS]
            title = widgets.HTML(tag("b", name)).add_class("acl-name")
            rows.append(widgets.Box([title, *cells]).add_class("acl-operand"))
        settings = []
        for name, domain in kind.schema().attributes.items():
            choices = [texts.written_attribute(domain, each) for each in domain.choices]
            settings.append(self._field(name, [] if domain.is_open else choices))
        self.infer = widgets.Checkbox(
            draft.infer, description=f"infer {', '.join(self._inferred)}", indent=False
        )
        self.infer.add_class("acl-infer").observe(self._toggled, "value")
        settings += [self.infer] * bool(self._inferred)
        operands = widgets.GridBox(rows).add_class("acl-operands")
        self.box = widgets.VBox([operands, widgets.Box(settings).add_class("acl-settings")])

    def show(self, draft: Draft, faults: Mapping[str, str]) -> None:
        self._draft = draft
        self.infer.value = draft.infer
        inferred = draft.inferred() if draft.infer else {}
        for name, field in self.fields.items():
            field.control.disabled = follows = (
                draft.infer and name.partition(".")[0] in self._inferred
            )
            text = inferred.get(name, "") if follows else draft.fields[name]
            field.show(text, faults.get(name, ""))
            if hint := texts.ARGUMENTS.get(name.partition(".")[2]):
                field.control.placeholder = "unknown" if follows and not inferred else hint

    def _field(self, name: str, choices: list[str]) -> Any:
        self.fields[name] = Field(name, choices, self._typed)
        return self.fields[name].box

    def _typed(self, name: str, text: str) -> None:
        self._changed(self._draft.edited({name: text}))

    def _toggled(self, change: Any) -> None:
        if change.new != self._draft.infer:
            self._changed(self._draft.inferring(change.new))
