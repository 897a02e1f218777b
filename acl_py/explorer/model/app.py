"""`ModelExplorer`: a model's picture, above the form for the node that was picked."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import ipywidgets as widgets

from acl_py.display import markup
from acl_py.display.markup import counted, line, muted, shorten, tag
from acl_py.explorer import autosave
from acl_py.explorer.app import Explorer, device_name
from acl_py.explorer.menu import Menu
from acl_py.explorer.model import details, notebook, picture
from acl_py.onnx import ModelError, NodeReport, Verdict
from acl_py.onnx.checking import prepare

if TYPE_CHECKING:
    import onnx

    from acl_py.runtime.device import Device


class ModelExplorer(widgets.VBox):  # type: ignore[misc]
    """What `explore_model` returns.

    Attributes:
        report: What `onnx.check` gives.
    """

    def __init__(
        self,
        model: onnx.ModelProto | str | os.PathLike[str],
        profile: str | None,
        shapes: Mapping[str, Iterable[int]],
        device: Device | str | None,
        model_id: str | None = None,
    ) -> None:
        sizes = {name: tuple(shape) for name, shape in shapes.items()}
        path = Path(model).absolute() if isinstance(model, str | os.PathLike) else None
        try:
            graph, trace = prepare(model, profile, sizes)
            self.report = trace.through(graph.nodes)
        except ModelError as error:
            subject = repr(str(path)) if path else "the model"
            raise ModelError(f"cannot open {subject}: {error}") from None
        super().__init__(model_id=model_id)
        self._recipe = notebook.recipe(path, profile, sizes, device_name(device))
        self._reports = {report.index: report for report in self.report.nodes}
        self._nodes = {node.index: node for node in graph.nodes}
        self._types = {name: details.type_of(value) for name, value in trace.values.items()}
        self._graph = attrs.evolve(graph, weights={})
        self._build(shorten(path.name) if path else "The model", device)
        self._draw()

    def __repr__(self) -> str:
        return "<a model's explorer: run this cell in a live notebook to use it>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return super()._repr_mimebundle_(**options) | {autosave.MIME: self._recipe}

    def _build(self, title: str, device: Device | str | None) -> None:
        subject = f"{counted(len(self._nodes), 'node')}, for {self.report.profile or 'acl_py'}"
        heading = widgets.HTML(markup.text(line(tag("b", title), " ", muted(subject))))
        folded = sum(map(_is_folded, self.report.nodes))
        label = f"Also draw {counted(folded, 'constant node')}"
        self._constants = widgets.Checkbox(description=label, indent=False)
        self._constants.observe(lambda change: self._draw(), "value")
        self._heading = widgets.HBox([heading, *[self._constants] * bool(folded)])
        self._panes = widgets.HBox().add_class("acl-panes")
        self._details = widgets.HTML().add_class("acl-node")
        self._call = Menu("Kernel call", "call", lambda: self._open(self._call.value))
        self._no_call = widgets.HTML().add_class("acl-no-call")
        self._form = Explorer("scatter", device)
        self._picked: int | None = None
        self.add_class("acl-model").children = [self._heading, self._panes]

    def _draw(self) -> None:
        drawn = [n for n in self.report.nodes if self._constants.value or not _is_folded(n)]
        if self._picked is None and drawn:
            verdict = self.report.verdict
            self._pick(next(each.index for each in drawn if each.verdict is verdict))
        earlier = self._panes.children[:1]
        self._picture = picture.Picture(
            drawing=picture.drawing(self._graph, drawn), selected=self._picked
        )
        self._picture.observe(lambda change: self._pick(change.new), "selected")
        self._panes.children = [self._picture, self._details]
        for each in earlier:
            each.close()

    def _pick(self, index: int) -> None:
        self._picked, report = index, self._reports[index]
        self._details.value = details.describe(self._nodes[index], report, self._types)
        self._calls = {
            f"{at}. {config.op}"
            + f", as {config.profile} would call it" * bool(config.profile): config
            for at, config in enumerate(details.calls(report), 1)
        }
        if self._calls:
            self._call.show(self._calls, first := next(iter(self._calls)))
            self._open(first)
            self.children = [self._heading, self._panes, self._call, self._form]
        else:
            self._no_call.value = markup.text(markup.note(markup.GREY, details.why_no_call(report)))
            self.children = [self._heading, self._panes, self._no_call]

    def _open(self, call: str) -> None:
        self._form.start_from(self._calls[call])


def _is_folded(node: NodeReport) -> bool:
    return node.becomes == ("constant",) and node.verdict is Verdict.ACCEPTED


def revive(model_id: str, recipe: Mapping[str, Any]) -> None:
    """Make the widget that a saved output names, or one that says why there is none."""
    trouble = "Run the notebook again to open the model."
    if (model := recipe["model"]) is not None:
        try:
            ModelExplorer(model, recipe["profile"], recipe["shapes"], recipe["device"], model_id)
            return
        except ValueError as error:
            trouble = str(error)
    widgets.HTML(markup.text(markup.note(markup.AMBER, trouble)), model_id=model_id)
