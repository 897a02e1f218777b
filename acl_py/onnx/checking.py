"""Checking a model, with no device."""

import contextlib
import gc
import operator
import os
from collections.abc import Iterable, Iterator, Mapping

import onnx

from acl_py.onnx.files import ModelError, load
from acl_py.onnx.graph import Graph
from acl_py.onnx.lowering import Setting
from acl_py.onnx.nodes import quoted
from acl_py.onnx.report import ModelReport
from acl_py.onnx.tracing import Trace
from acl_py.onnx.types import Names, tensor_type
from acl_py.onnx.values import plain
from acl_py.validate.io.files import profile_named


@contextlib.contextmanager
def uncollected() -> Iterator[None]:
    """Pause the cycle collector. A trace keeps nearly all that it makes, so passes are wasted."""
    if was_on := gc.isenabled():  # or else another thread may be about to turn it on again
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def fit(graph: Graph, name: str, shape: tuple[int, ...]) -> None:
    """Raise unless the model has this input, and lets it have this shape."""
    if name not in graph.inputs:
        names = ", ".join(map(quoted, graph.inputs)) or "none"
        raise ModelError(f"the model has no input {quoted(name)}; its inputs are {names}")
    if (dims := Names().dims(graph.inputs[name])) is not None:
        pairs = zip(declared := plain(dims), shape, strict=False)
        if len(declared) != len(shape) or any(want not in (None, size) for want, size in pairs):
            raise ModelError(f"the input {quoted(name)} has shape {declared}, got {shape}")


def begin(graph: Graph, setting: Setting, shapes: Mapping[str, Iterable[int]]) -> Trace:
    """A trace from the weights and the inputs' declared types, with some shapes filled in."""
    names, types = Names(), dict(graph.inputs)
    for name, given in shapes.items():
        shape = tuple(map(operator.index, given))
        if not all(0 <= size < 2**63 for size in shape):
            raise ModelError(f"the sizes of {quoted(name)} must be from 0 to 2**63 - 1")
        fit(graph, name, shape)
        if clash := names.bind(types[name], shape):
            size, had, got = clash
            raise ModelError(f"the size {quoted(size)} is {had}, but {got} in {quoted(name)}")
        types[name] = tensor_type(types[name].tensor_type.elem_type, shape)
    inputs = {name: names.value(described, later=True) for name, described in types.items()}
    return Trace(graph, {**graph.weights, **inputs}, setting, names)


@uncollected()
def check(
    model: onnx.ModelProto | str | os.PathLike[str],
    *,
    profile: str | None = None,
    shapes: Mapping[str, Iterable[int]] | None = None,
) -> ModelReport:
    """Validate every node of any model, with no device. A damaged model raises `ModelError`.

    Args:
        model: A model, or the path of one. Weights in other files are never opened.
        profile: Also ask whether this library would take each node.
        shapes: The shapes of some inputs. A named size takes its value in the other inputs too.
    """
    graph, trace = prepare(model, profile, shapes or {})
    return trace.through(graph.nodes)


def prepare(
    model: onnx.ModelProto | str | os.PathLike[str],
    profile: str | None,
    shapes: Mapping[str, Iterable[int]],
) -> tuple[Graph, Trace]:
    """For `check`'s arguments, the graph and a trace that has yet to go through its nodes."""
    setting = Setting(None if profile is None else profile_named(profile))
    graph = Graph.of(load(model) if isinstance(model, str | os.PathLike) else model)
    graph = graph.overriding(shapes)
    return graph, begin(graph, setting, shapes)
