"""The picture of a model's graph. picture.js draws it, and finds nodes in it."""

from collections.abc import Iterable, Sequence
from importlib import resources
from typing import Any

import anywidget
import traitlets

from acl_py.display import markup
from acl_py.display.text import shorten
from acl_py.explorer.model import layout
from acl_py.onnx import NodeReport, Verdict
from acl_py.onnx.graph import Graph

# Each verdict's sign and colour, the gravest first.
LOOKS = {
    Verdict.REFUSED: ("✗", markup.RED),
    Verdict.NOT_CHECKED: ("∅", markup.GREY),
    Verdict.WARNING: ("!", markup.AMBER),
    Verdict.DEFERRED: ("?", markup.BLUE),
    Verdict.ACCEPTED: ("✓", markup.GREEN),
}


class Picture(anywidget.AnyWidget):  # type: ignore[misc]
    """`selected` is the index of the node last picked, here or in the browser."""

    _esm = resources.files(__package__).joinpath("picture.js").read_text("utf-8")
    _css = resources.files(__package__).joinpath("picture.css").read_text("utf-8")
    drawing = traitlets.Dict().tag(sync=True)
    selected = traitlets.Int(None, allow_none=True).tag(sync=True)


def drawing(graph: Graph, reports: Iterable[NodeReport]) -> dict[str, Any]:
    """A box for each of these nodes, and for each input and output. Weights have none."""
    by_index = {report.index: report for report in reports}
    boxes = [_end("input", name) for name in graph.inputs]
    makers = {name: at for at, name in enumerate(graph.inputs)}
    reads: list[Sequence[str]] = [()] * len(boxes)
    for node in (each for each in graph.nodes if each.index in by_index):
        makers |= dict.fromkeys(filter(None, node.outputs), len(boxes))
        boxes.append(_node(by_index[node.index]))
        reads.append(node.reads)
    boxes += (_end("output", name) for name in graph.outputs)
    reads += ([name] for name in graph.outputs)
    parents = [[makers[name] for name in names if name in makers] for names in reads]
    for box, own, (column, row) in zip(boxes, parents, layout.place(parents), strict=True):
        box |= {"column": column, "row": row, "parents": own}
    return {"boxes": boxes, "span": layout.SPAN, "looks": LOOKS}


def _end(kind: str, name: str) -> dict[str, Any]:
    return {"label": shorten(name), "title": f"{kind} {shorten(name)}"}


def _node(report: NodeReport) -> dict[str, Any]:
    rules = (each.rule for each in (*report.violations, *report.warnings))
    words = (f"node {report.index}", report.op, report.name, report.verdict, *rules)
    return {
        "index": report.index,
        "label": shorten(report.op.rpartition(".")[2]),
        "title": " · ".join(shorten(word) for word in words if word),
        "verdict": report.verdict,
        "constant": report.becomes == ("constant",),
    }
