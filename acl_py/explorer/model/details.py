"""What is said of the node that was picked."""

from collections.abc import Iterator, Mapping, Sequence

from acl_py.display import markup
from acl_py.display.markup import Html, badge, code, line, muted, shorten, tag
from acl_py.explorer.model.picture import LOOKS
from acl_py.kernels.core.kernel import KERNELS
from acl_py.onnx import NodeReport, Verdict
from acl_py.onnx.nodes import Node, spelled
from acl_py.onnx.types import kind_of
from acl_py.onnx.values import Opaque, Value
from acl_py.validate import Config

_LISTED = 8  # of a node's inputs, and of its outputs


def type_of(value: Value | Opaque) -> str:
    if isinstance(value, Opaque):
        return kind_of(value.type) or "unknown"
    sizes = ", ".join("?" if size is None else str(size) for size in value.info.shape)
    return f"{value.dtype}[{sizes}]"


def describe(node: Node, report: NodeReport, types: Mapping[str, str]) -> Html:
    def values(title: str, names: Sequence[str]) -> Iterator[Html]:
        given = [name for name in names if name]
        yield line(muted(title), gap=6)
        for name in given[:_LISTED]:
            yield line(code(types[name]), " ", muted(code(name)))
        yield line(muted(f"and {len(given) - _LISTED:,} more" * (len(given) > _LISTED)))

    colour, said = LOOKS[report.verdict][1], "\n".join(report._explanation())
    explanation = tag("div", said, style=f"{markup.MONO};white-space:pre-wrap")
    return markup.text(
        line(
            badge(report.verdict, colour), " ", tag("b", f"Node {node.index}: {spelled(node.op)}")
        ),
        line(code(node.name)),
        markup.note(colour, explanation) if said else "",
        *(values("Inputs", node.inputs) if node.inputs else ()),
        *values("Outputs", node.outputs),
    )


def calls(report: NodeReport) -> list[Config]:
    """The kernel calls that the form can hold, a body's too. Refused ones come first."""
    held = (each for each in dict.fromkeys(_calls(report)) if hasattr(KERNELS[each.op], "cases"))
    return sorted(held, key=lambda config: bool(config.validate()))


def _calls(report: NodeReport) -> Iterator[Config]:
    yield from report._configs
    for inner in report.inner:
        yield from _calls(inner)


def why_no_call(report: NodeReport) -> str:
    if any(_calls(report)):
        return "Its kernel has no example to make a form from."
    if report.becomes == ("constant",):
        reason = "its result is worked out when the model is loaded"
    elif report.verdict is Verdict.DEFERRED:
        reason = "none is known until the model runs"
    elif report.becomes == ("view",):
        reason = "its result is a view, which costs nothing"
    elif report.verdict is Verdict.REFUSED:
        reason = "it is refused before it comes to one"
    else:
        reason = report.note or "it leaves nothing to compute"
    return f"This node has no kernel call: {shorten(reason)}."
