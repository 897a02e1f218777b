"""`Explorer`: the form, the verdicts and the tabs, kept in step."""

from __future__ import annotations

import io
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets

from acl_py.display import markup
from acl_py.display.markup import Html, join, line, listing, muted, note, tag
from acl_py.explorer import snippets, sweep
from acl_py.explorer.form import Form
from acl_py.explorer.verdicts import Verdict
from acl_py.kernels.kernel import KERNELS
from acl_py.validate import Config, ValidationError, files
from acl_py.validate.json_form import advice
from acl_py.validate.profiles import PROFILES

if TYPE_CHECKING:
    from acl_py.runtime.device import Device
    from acl_py.testing import Case

_OURS = "acl_py"
_TABS = ("Rules", "Memory", "Map", "Run", "Code", "Load")


class Explorer(widgets.VBox):  # type: ignore[misc]
    """What `explore` returns.

    Attributes:
        config: The last configuration that the fields spelt out, with the chosen profile.
    """

    def __init__(self, start: Config | str, device: Device | str | None) -> None:
        super().__init__(layout={"max_width": "940px", "margin": "8px 0"})
        self.add_class("acl-explorer")
        self._device, self._loading = device, False
        self._saved: Case | None = None
        self._forms: dict[str, Form] = {}
        self._verdicts = {name: Verdict(name, self._show) for name in (None, *PROFILES)}
        ops = sorted(op for op, kind in KERNELS.items() if hasattr(kind, "cases"))
        self._op = self._menu("Operator", "op", self._choose_op, ops)
        self._profile = self._menu("Details for", "profile", self._edited)
        self._top = widgets.HBox([self._op, self._profile], layout={"flex_flow": "row wrap"})
        self._across = self._menu("Across", "across", self._fill_tab)
        self._down = self._menu("Down", "down", self._fill_tab)
        self._pages = {title: widgets.HTML() for title in _TABS}
        self._run = widgets.Button(description="Run", button_style="primary").add_class("acl-run")
        self._run.on_click(lambda _: self._try())
        self._pasted = widgets.Textarea(rows=6, layout={"width": "98%"}).add_class("acl-paste")
        self._pasted.placeholder = (
            "Paste a configuration's JSON, or a failure that the fuzzer saved"
        )
        self._pasted.observe(lambda change: self._load(change.new), "value")
        self._upload = widgets.FileUpload(description="Open a file", accept=".json,.jsonl")
        self._upload.observe(lambda change: self._open(), "value")
        controls = {
            "Map": [widgets.HBox([self._across, self._down])],
            "Run": [self._run],
            "Load": [self._pasted, self._upload],
        }
        pages = [widgets.VBox([*controls.get(title, []), self._pages[title]]) for title in _TABS]
        self._tabs = widgets.Tab(pages, titles=_TABS, layout={"margin": "0"})
        self._tabs.observe(lambda change: self._fill_tab(), "selected_index")
        columns = "repeat(auto-fit, minmax(max(280px, 34%), 1fr))"
        self._cards = widgets.GridBox(layout={"grid_template_columns": columns, "grid_gap": "8px"})
        self._remark = widgets.HTML(layout={"margin": "0"})
        self._show(_opening(start, ops))

    def __repr__(self) -> str:
        return "<the explorer: run this cell in a live notebook to use it>"

    def _menu(self, label: str, name: str, changed: Callable[[], None], options: Any = ()) -> Any:
        menu = widgets.Dropdown(description=label, options=options).add_class(f"acl-{name}")
        menu.style.description_width = "initial"
        menu.layout = {"width": "260px", "margin": "2px 16px 2px 0"}
        menu.observe(lambda change: None if self._loading else changed(), "value")
        return menu

    def _choose_op(self) -> None:
        self._show(_opening(self._op.value, self._op.options))

    def _show(self, config: Config) -> None:
        """Put a whole configuration into the fields."""
        if config.op not in self._forms:
            self._forms[config.op] = Form(config, self._edited)
        form = self._forms[config.op]
        form.write(config)
        self._loading = True
        if config.op != self._op.value:
            self._across.options = self._down.options = ()
        self._op.value = config.op
        self._profile.options = [_OURS, *config.profiles]
        self._profile.value = config.profile if config.profile in self._profile.options else _OURS
        self._loading = False
        self.config = config
        self._cards.children = [self._verdicts[name].box for name in (None, *config.profiles)]
        self.children = [self._top, form.box, self._cards, self._remark, self._tabs]
        self._edited()

    def _edited(self) -> None:
        config = self._forms[self._op.value].read()
        self._run.disabled = config is None
        if config is None:
            stale = (
                "A field is unfinished, so these are the last complete configuration's verdicts."
            )
            self._remark.value = markup.text(note(markup.AMBER, stale), line(gap=8))
        else:
            profile = self._profile.value
            self.config = config.replace(profile=None if profile == _OURS else profile)
            others = ", ".join(name for name in PROFILES if name not in config.profiles)
            remark = muted(f"Not modelled for {config.op}, so no verdict: {others}." * bool(others))
            self._remark.value = markup.text(tag("div", remark, style="margin:4px 0 8px 0"))
        for name in (None, *self.config.profiles):
            self._verdicts[name].show(self.config)
        hint = "Checks each capable variant against the reference, and times it."
        self._pages["Run"].value = markup.text(line(muted(hint), gap=6))
        self._fill_tab()

    def _fill_tab(self) -> None:
        """Only the page in view is drawn, so that typing stays quick."""
        title = _TABS[self._tabs.selected_index or 0]
        draw = {"Rules": _rules, "Memory": _memory, "Map": self._map, "Code": _code}.get(title)
        if draw is not None:
            self._pages[title].value = markup.text(draw(self.config))

    def _map(self, config: Config) -> Html:
        names = tuple(sweep.parameters(config))
        if names != self._across.options:
            kept = [menu.value for menu in (self._across, self._down) if menu.value in names]
            first, second, *_ = dict.fromkeys([*kept, *sweep.most_telling(config)])
            self._loading = True
            for menu, value in ((self._across, first), (self._down, second)):
                menu.options = names
                menu.value = value
            self._loading = False
        if self._across.value == self._down.value:
            return note(markup.AMBER, "Choose two different parameters.")
        help_ = "A cell has the colour of the first rule that refuses it. Point at one for more."
        return join([sweep.draw(config, self._across.value, self._down.value), muted(help_)])

    def _try(self) -> None:
        page, saved = self._pages["Run"], self._saved
        if saved is not None and saved.config.replace(profile=self.config.profile) != self.config:
            saved = None

        def progress(what: str) -> None:
            page.value = markup.text(line(muted(f"Compiling and running {what}…"), gap=6))

        progress(self.config.op)
        try:
            from acl_py.explorer import trial

            report = trial.run(self.config, self._device, saved, progress)
        except ValidationError as error:
            report = Html(error.status._repr_html_())
        except Exception as error:  # from a widget's callback, a traceback would reach only a log
            report = note(markup.RED, str(error) or type(error).__name__)
        page.value = markup.text(report)

    def _open(self) -> None:
        for file in self._upload.value:
            try:
                self._load(files.decode(io.BytesIO(file.content)))
            except ValueError as error:
                self._pages["Load"].value = markup.text(note(markup.RED, f"{file.name}: {error}"))
        self._upload.value = ()  # or the same file could not be opened again

    def _load(self, text: str) -> None:
        try:
            message = note(markup.GREEN, self._adopt(text)) if text.strip() else ""
        except (ValueError, ImportError) as error:
            message = note(markup.RED, markup.shorten(str(error)))
        self._pages["Load"].value = markup.text(message)

    def _adopt(self, text: str) -> str:
        entries = files.parse(text)
        if isinstance(entry := next(entries), files.Fault):
            raise ValueError(f"line {entry.line}: {entry.message}")
        saved = None
        if "data" in entry.document:
            from acl_py.testing import Case

            saved = Case.from_dict(entry.document)
        self._show(_opening(entry.config if saved is None else saved.config, self._op.options))
        self._saved = saved
        if saved is not None:
            said = markup.shorten(str(entry.document.get("note", "no note")))
            return f"Loaded the fuzzer's case ({said}). Run replays it, until you edit a field."
        more = next(entries, None) is not None
        return f"Loaded {'the first' if more else 'the'} configuration."


def _opening(start: Config | str, ops: Any) -> Config:
    if not isinstance(start, Config | str):
        raise TypeError(f"expected a Config or an operator's name, got {type(start).__name__}")
    op = start if isinstance(start, str) else start.op
    if op not in ops:
        raise ValueError(f"the explorer has no operator {op!r}; {advice(op, ops)}")
    if isinstance(start, Config):
        return start
    example = KERNELS[op].cases.example
    narrowed = (example.replace(profile=name) for name in example.profiles)
    return next((config for config in narrowed if config.validate()), example)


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
