"""The fields of one operator, built from its declaration."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from acl_py.display import markup
from acl_py.display.markup import muted, shorten, tag
from acl_py.dtypes import ALL
from acl_py.explorer import texts
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config
from acl_py.validate.attributes import Domain

_COLUMNS = {
    "shape": "3fr",
    "dtype": "2fr",
    "padding": "4.5fr",
    "layout": "2fr",
    "strides": "2.2fr",
    "offset": "1.3fr",
}


class Field:
    """A control, with room under it for a message. Its CSS class is `acl-` and its name."""

    def __init__(self, name: str, control: Any, changed: Callable[[], None], *above: Any) -> None:
        self.control, self.message = control, widgets.HTML()
        control.layout.width, control.layout.margin = "100%", "0"
        control.tooltip = name
        control.observe(lambda change: changed(), "value")
        layout = {"overflow": "hidden", "min_width": "0"}
        self.box = widgets.VBox([*above, control, self.message], layout=layout)
        self.box.add_class(f"acl-{name.replace('.', '-')}")
        self.complain("")

    def complain(self, message: str) -> None:
        style = f"font-size:12px;line-height:1.3;padding:2px 4px;border-top:2px solid {markup.RED}"
        style += f";background-color:{markup.tint(markup.RED)}"
        self.message.value = tag("div", shorten(message), style=style, role="alert")
        self.message.layout.display = None if message else "none"
        self.message.layout.margin = "0"


class Form:
    """Calls `changed` at each edit by the user.

    Attributes:
        fields: By name, as in "dst.shape" or "reduction".
        infer: The checkbox that leaves dst out, for an operator that can infer it.
    """

    def __init__(self, config: Config, changed: Callable[[], None]) -> None:
        self._type, self._schema, self._changed = type(config), config.schema(), changed
        self._writing = False
        self.fields: dict[str, Field] = {}
        self.infer = widgets.Checkbox(description="infer dst", indent=False)
        self.infer.layout = {"width": "auto", "margin": "22px 0 0 0"}
        self.infer.observe(lambda change: self._edited(), "value")
        cells = [_label(""), *map(_label, _COLUMNS)]
        for name in self._schema.operands:
            cells.append(widgets.HTML(tag("b", name), layout={"margin": "0"}))
            cells += [self._operand_field(name, argument) for argument in _COLUMNS]
        columns = " ".join(f"minmax(0, {share})" for share in _COLUMNS.values())
        grid = {"grid_template_columns": f"max-content {columns}", "grid_gap": "3px 8px"}
        settings = [self._attribute_field(domain) for domain in self._schema.attributes.values()]
        settings += [self.infer] * (config.inferred_dst is not None)
        row = {"flex_flow": "row wrap", "grid_gap": "3px 8px", "margin": "4px 0 10px 0"}
        self.box = widgets.VBox(
            [widgets.GridBox(cells, layout=grid), widgets.HBox(settings, layout=row)]
        )
        self.write(config)

    def write(self, config: Config) -> None:
        """Show `config`, without calling `changed`."""
        self._writing = True
        try:
            self.infer.value = "dst" not in config.operands
            for name, info in config.operands.items():
                self._write_tensor(name, info)
            for name, value in config.attributes.items():
                _write_attribute(self.fields[name].control, self._schema.attributes[name], value)
        finally:
            self._writing = False

    def read(self) -> Config | None:
        """The configuration, or None after putting a message beside each field at fault."""
        values: dict[str, Any] = {}
        faults: dict[str, str] = {}
        for name in self._schema.operands[: -1 if self.infer.value else None]:
            typed = {key: self.fields[f"{name}.{key}"].control.value for key in _COLUMNS}
            try:
                values[name] = texts.read_tensor(typed)
            except texts.FieldError as error:
                faults[f"{name}.{error.argument}"] = str(error)
        for name, domain in self._schema.attributes.items():
            try:
                values[name] = _read_attribute(self.fields[name].control, domain)
            except ValueError as error:
                faults[name] = str(error)
        for name, field in self.fields.items():
            field.complain(faults.get(name, ""))
            field.control.disabled = self.infer.value and name.startswith("dst.")
        if faults:
            return None
        config = self._type(**values)
        if self.infer.value and "dst" in (resolved := config.resolved().operands):
            self._writing = True
            self._write_tensor("dst", resolved["dst"])
            self._writing = False
        return config

    def _edited(self) -> None:
        if not self._writing:
            self._changed()

    def _write_tensor(self, name: str, info: TensorInfo) -> None:
        for argument, text in texts.written(info).items():
            self.fields[f"{name}.{argument}"].control.value = text

    def _operand_field(self, operand: str, argument: str) -> Any:
        if argument == "dtype":
            control = widgets.Dropdown(options=[dtype.name for dtype in ALL])
        else:
            control = widgets.Text(placeholder=texts.ARGUMENTS[argument])
        name = f"{operand}.{argument}"
        self.fields[name] = Field(name, control, self._edited)
        return self.fields[name].box

    def _attribute_field(self, domain: Domain) -> Any:
        control = widgets.Text() if domain.integers else widgets.Dropdown()
        field = Field(domain.name, control, self._edited, _label(domain.name))
        field.box.layout.width = "128px"
        self.fields[domain.name] = field
        return field.box


class _Option:
    """An attribute's value in a menu, where None would mean no choice and 1 would equal True."""

    def __init__(self, value: object) -> None:
        self.value = value


def _write_attribute(control: Any, domain: Domain, value: object) -> None:
    if domain.integers:
        control.value = value if isinstance(value, str) and value in domain.choices else repr(value)
        return
    options = {repr(each): (str(each), _Option(each)) for each in domain.choices}
    # A loaded value that is not among the choices is kept, for its rule to refuse.
    options.setdefault(repr(value), (shorten(repr(value), 30), _Option(value)))
    control.options = list(options.values())
    control.index = list(options).index(repr(value))


def _read_attribute(control: Any, domain: Domain) -> object:
    return texts.read_attribute(domain, control.value) if domain.integers else control.value.value


def _label(text: str) -> Any:
    html = tag("div", muted(text), style="font-size:12px;line-height:22px")
    return widgets.HTML(html, layout={"margin": "0"})
