"""`Explorer`: the form, the verdicts and the tabs, kept in step."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import resources
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets

from acl_py.display import markup
from acl_py.display.markup import Html, join, line, listing, muted, note, tag
from acl_py.explorer import autosave, snippets, sweep
from acl_py.explorer.draft import Draft, Sheet, Unfinished
from acl_py.explorer.form import Form
from acl_py.explorer.loading import Loader
from acl_py.explorer.menu import Menu
from acl_py.explorer.verdicts import OURS, VerdictCard
from acl_py.kernels.core.kernel import KERNELS
from acl_py.validate import Config, ValidationError
from acl_py.validate.io.json_form import advice
from acl_py.validate.profiles import PROFILES

if TYPE_CHECKING:
    from acl_py.runtime.device import Device
    from acl_py.testing import Case

_TABS = ("Rules", "Memory", "Map", "Run", "Code", "Load")
_STALE = "Finish the marked field to use Apply or Run. Below is the last complete configuration."
_RUN_HINT = "Checks each capable variant against the reference, and times it."


class Explorer(widgets.VBox):  # type: ignore[misc]
    """What `explore` returns. Given its notebook's `cell`, it saves every edit.

    Attributes:
        config: The last configuration that the fields spelt out, with the chosen profile.
    """

    def __init__(
        self,
        start: Config | str,
        device: Device | str | None,
        cell: str | None = None,
        model_id: str | None = None,
    ) -> None:
        self._start = _opening(start)
        super().__init__(model_id=model_id)
        self.add_class("acl-explorer")
        self._device, self._cell = device, cell
        self._file = autosave.place(cell, self._start.to_dict())
        self._trouble = ""  # with that file
        self._sheets = {self._start.op: Sheet.of(self._start)}
        self._forms: dict[str, Form] = {}
        self._verdicts: dict[str | None, VerdictCard] = {}
        self._saved: Case | None = None
        self._reports: dict[str, tuple[Config, Html]] = {}
        self._build()
        self._open(self._restored())

    def __repr__(self) -> str:
        return "<the explorer: run this cell in a live notebook to use it>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        device = device_name(self._device)
        recipe = {"start": self._start.to_dict(), "device": device, "cell": self._cell}
        return super()._repr_mimebundle_(**options) | {autosave.MIME: recipe}

    def start_from(self, config: Config) -> None:
        """Put a configuration into the fields, as the one that Reset goes back to."""
        self._start = config
        self._adopt(config, None)

    def _build(self) -> None:
        css = resources.files(__package__).joinpath("explorer.css").read_text("utf-8")
        style = widgets.HTML(f"<style>{css}</style>", layout={"display": "none"})
        self._op = Menu("Operator", "op", lambda: self._switch(self._op.value))
        self._profile = Menu("Details for", "profile", self._choose_profile)
        self._reset = widgets.Button(description="Reset", layout={"width": "auto"})
        self._reset.tooltip = "Put this operator's fields back as they first were"
        self._reset.on_click(lambda _: self._adopt(self._first(self._op.value), None))
        self._top = widgets.HBox([style, self._op, self._profile, self._reset]).add_class("acl-row")
        self._axes = [Menu(each, each.lower(), self._choose_axes) for each in ("Across", "Down")]
        self._run = widgets.Button(description="Run", button_style="primary").add_class("acl-run")
        self._run.on_click(lambda _: self._try())
        self._loader = Loader(self._adopt)
        self._pages = {title: widgets.HTML().add_class("acl-page") for title in _TABS}
        controls = {
            "Map": [widgets.HBox(self._axes).add_class("acl-row")],
            "Run": [self._run],
            "Load": [self._loader.box],
        }
        pages = [widgets.VBox([*controls.get(title, []), self._pages[title]]) for title in _TABS]
        self._tabs = widgets.Tab(pages, titles=_TABS, layout={"margin": "8px 0 0 0"})
        self._tabs.observe(lambda change: self._fill_tab(), "selected_index")
        columns = "repeat(auto-fit, minmax(max(280px, 34%), 1fr))"
        self._cards = widgets.GridBox(layout={"grid_template_columns": columns, "grid_gap": "8px"})
        self._remark = widgets.HTML(layout={"margin": "0 0 8px 0"})

    def _first(self, op: str) -> Config:
        return self._start if op == self._start.op else _opening(op)

    def _restored(self) -> str:
        """Take up the saved edits, if there are any, and name the operator to open."""
        if self._file is None or not self._file.exists():
            return self._start.op
        try:
            op, sheets = autosave.read(self._file)
            for name in sheets.keys() & _operators():
                names = Draft.of(_opening(name)).fields.keys()
                if (
                    not sheets[name].draft.fields.keys()
                    == sheets[name].complete.fields.keys()
                    == names
                ):
                    raise ValueError(f"{name} has other fields now")
                sheets[name].complete.read()
        except (OSError, ValueError) as error:
            self._trouble = f"The edits in {self._file} cannot be restored: {error}"
            return self._start.op
        self._sheets |= sheets
        return op if op in _operators() else self._start.op

    def _open(self, op: str) -> None:
        if op not in self._sheets:
            self._sheets[op] = Sheet.of(self._first(op))
        self._sheet = self._sheets[op]
        if op not in self._forms:
            self._forms[op] = Form(self._sheet.draft, self._edit)
        self._op.show(_operators(), op)
        self._draw()
        self.children = [self._top, self._forms[op].box, self._remark, self._cards, self._tabs]

    def _switch(self, op: str) -> None:
        self._open(op)
        self._changed()

    def _adopt(self, config: Config, saved: Case | None) -> None:
        """Put a whole configuration into the fields."""
        sheet = Sheet.of(_opening(config))
        if (old := self._sheets.get(config.op)) and {*old.axes} <= {*sweep.parameters(sheet)}:
            sheet.axes = old.axes
        self._sheets[config.op], self._saved = sheet, saved
        self._reports.pop(config.op, None)
        self._switch(config.op)

    def _edit(self, draft: Draft) -> None:
        self._sheet.draft = draft
        self._draw()
        self._changed()

    def _apply(self, suggestion: Config) -> None:
        self._edit(self._sheet.draft.changed_to(suggestion))

    def _choose_profile(self) -> None:
        self._sheet.profile = None if self._profile.value == OURS else self._profile.value
        self._edit(self._sheet.draft)

    def _choose_axes(self) -> None:
        self._sheet.axes = tuple(menu.value for menu in self._axes)
        self._fill_tab()
        self._save()

    def _changed(self) -> None:
        self._loader.say()  # what was loaded is no longer what is shown
        self._save()

    def _save(self) -> None:
        if self._file is not None:
            try:
                autosave.write(self._file, self._op.value, self._sheets)
                self._trouble = ""
            except OSError as error:
                self._trouble = f"Edits are not being saved: {error}"
            self._remark_on()

    def _draw(self) -> None:
        sheet, faults = self._sheet, dict[str, str]()
        try:
            sheet.draft.read()
            sheet.complete = sheet.draft
        except Unfinished as error:
            faults.update(error.faults)
        self.config = config = sheet.config
        self._forms[config.op].show(sheet.draft, faults)
        self._run.disabled = bool(faults)
        self._profile.show([OURS, *config.profiles], sheet.profile or OURS)
        profiles = dict.fromkeys([None, *config.profiles, sheet.profile])
        for name in profiles:
            if name not in self._verdicts:
                self._verdicts[name] = VerdictCard(name, self._apply)
            self._verdicts[name].show(config, stale=bool(faults))
        self._cards.children = [self._verdicts[name].box for name in profiles]
        self._remark_on()
        self._fill_tab()

    def _remark_on(self) -> None:
        others = ", ".join(name for name in PROFILES if name not in self.config.profiles)
        stale = self._sheet.draft != self._sheet.complete
        self._remark.value = markup.text(
            muted(f"Not modelled for {self.config.op}, so no verdict: {others}." * bool(others)),
            *(note(markup.AMBER, text) for text in (_STALE * stale, self._trouble) if text),
        )

    def _fill_tab(self) -> None:
        """Only the page in view is drawn, so that typing stays quick."""
        title = _TABS[self._tabs.selected_index or 0]
        pages = {"Rules": _rules, "Memory": _memory, "Map": self._map, "Code": _code}
        if draw := (pages | {"Run": self._report}).get(title):
            self._pages[title].value = markup.text(draw(self.config))

    def _map(self, config: Config) -> Html:
        sheet = self._sheet
        sheet.axes = sheet.axes or tuple(sweep.most_telling(sheet)[:2])
        for menu, name in zip(self._axes, sheet.axes, strict=True):
            menu.show(sweep.parameters(sheet), name)
        return sweep.draw(sheet)

    def _report(self, config: Config) -> Html:
        """The last run's, for as long as it is true."""
        ran, report = self._reports.get(config.op, (None, Html()))
        return report if ran == config.replace(profile=None) else line(muted(_RUN_HINT), gap=6)

    def _try(self) -> None:
        if self._run.disabled:  # a click may arrive after the edit that disabled its button
            return
        page, saved, config = self._pages["Run"], self._saved, self.config.replace(profile=None)
        if saved is not None and saved.dynamic_config.replace(profile=None) != config:
            saved = None

        def progress(what: str) -> None:
            page.value = markup.text(line(muted(f"Compiling and running {what}…"), gap=6))

        progress(config.op)
        try:
            from acl_py.explorer import trial

            report = trial.run(config, self._device, saved, progress)
        except ValidationError as error:
            report = Html(error.status._repr_html_())
        except Exception as error:  # from a widget's callback, a traceback would reach only a log
            report = note(markup.RED, str(error) or type(error).__name__)
        self._reports[config.op] = config, report
        page.value = markup.text(report)


def revive(model_id: str, recipe: Mapping[str, Any]) -> None:
    """Make the widget that a saved output names, so that the front end finds it."""
    try:
        Explorer(Config.from_dict(recipe["start"]), recipe["device"], recipe["cell"], model_id)
    except ValueError:  # its operator is declared by a cell that has not run yet
        widgets.HTML("Run the notebook again to open the explorer.", model_id=model_id)


def device_name(device: Device | str | None) -> str | None:
    return device if device is None or isinstance(device, str) else device.name


def _operators() -> list[str]:
    return sorted(op for op, kind in KERNELS.items() if hasattr(kind, "cases"))


def _opening(start: Config | str) -> Config:
    if not isinstance(start, Config | str):
        raise TypeError(f"expected a Config or an operator's name, got {type(start).__name__}")
    op = start if isinstance(start, str) else start.op
    if op not in (ops := _operators()):
        raise ValueError(f"the explorer has no operator {op!r}; {advice(op, ops)}")
    if isinstance(start, Config):
        return start
    example = KERNELS[op].cases.example
    verdicts = (example.replace(profile=name).validate() for name in example.profiles)
    return next((each.config for each in verdicts if each and not each.warnings), example)


def _rules(config: Config) -> Html:
    return Html(config.validate()._repr_html_())


def _memory(config: Config) -> Html:
    operands = config.resolved().operands
    return join(Html(info._repr_html_(name)) for name, info in operands.items())


def _code(config: Config) -> Html:
    def block(title: str, text: str) -> Html:
        selectable = tag("div", listing(text), style="user-select:all")
        return line(tag("b", title), muted(" · one click selects it all"), selectable, gap=8)

    return join(
        [block("Python", snippets.as_python(config)), block("JSON", snippets.as_json(config))]
    )
