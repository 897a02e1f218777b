"""All that no input bears on is worked out once. What is large is then kept on the device alone."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import attrs

from acl_py.graph.running import Runner
from acl_py.graph.steps import Storage
from acl_py.onnx import folding
from acl_py.onnx.checking import begin
from acl_py.onnx.graph import Graph
from acl_py.onnx.lowering import Setting
from acl_py.onnx.nodes import Node
from acl_py.onnx.report import ModelReport, require
from acl_py.onnx.schedule import Execution
from acl_py.onnx.values import Opaque, Value
from acl_py.runtime.tensor import Tensor

_SMALL = 2**10  # elements. So few may be needed on the host, as may indices


class Folded(NamedTuple):
    """A graph's verdict, and the graph with weights in place of its constant nodes.

    Attributes:
        whole: The graph as it was, if an input may override one of its weights.
    """

    report: ModelReport
    graph: Graph
    whole: Graph | None


def folded(graph: Graph, runner: Runner, seed: int) -> Folded:
    trace = begin(graph, Setting(device=runner.device.info, seed=seed), {})
    report = require(trace.through(graph.nodes))
    known, on_device, rest = dict(graph.weights), list[Node](), list[Node]()
    constant = set(known)
    for node in graph.nodes:
        results = {name: trace.values[name] for name in node.outputs if name}
        if not constant.issuperset(filter(None, node.reads)):
            rest.append(node)
            continue
        if all(isinstance(each, Value) and each.on_host for each in results.values()):
            known |= results
        elif is_worth_keeping(results, [trace.values[name] for name in node.reads if name]):
            on_device.append(node)
        else:
            rest.append(node)
            continue
        constant.update(results)
    needed = {*graph.outputs, *(name for node in rest for name in node.reads if name)} & constant
    if outputs := tuple(sorted(needed - known.keys())):
        part = attrs.evolve(graph, nodes=(*on_device,), inputs={}, outputs=outputs, weights=known)
        schedule = (run := Execution(runner)).trace(part, {}, seed)
        for name, value in zip(outputs, schedule.outputs, strict=True):
            known[name] = value
            if not value.on_host:
                runner.constants[value.storage] = run.tensor(value)._view(value.storage.info)
    moved: dict[Storage, Storage] = {}
    weights = {name: _offloaded(known[name], runner, moved) for name in needed}
    whole = None
    if graph.overridable:
        stored = {name: _offloaded(value, runner, moved) for name, value in graph.weights.items()}
        whole = attrs.evolve(graph, weights=stored)
    return Folded(report, attrs.evolve(graph, nodes=(*rest,), weights=weights), whole)


def is_worth_keeping(results: Mapping[str, Value | Opaque], inputs: list[Value | Opaque]) -> bool:
    """A small file can describe vast constants, which are better made when they are needed."""
    stored = sum(each.storage.info.size for each in _static(inputs))
    most, made = max(stored, folding.LARGEST), _static(results.values())
    return len(made) == len(results) and all(each.info.size <= most for each in made)


def _static(values: Iterable[Value | Opaque]) -> list[Value]:
    return [each for each in values if isinstance(each, Value) and not each.info.dynamic]


def _offloaded(
    value: Value | Opaque, runner: Runner, moved: dict[Storage, Storage]
) -> Value | Opaque:
    if isinstance(value, Opaque):
        return value
    storage = value.storage
    if (
        storage.data is not None
        and storage.data.size > _SMALL
        and value.dtype not in ("int32", "int64")
    ):
        if storage not in moved:
            held = runner.constants.get(storage)
            moved[storage] = Storage(storage.info)
            runner.constants[moved[storage]] = (
                Tensor.from_numpy(storage.data, device=runner.device) if held is None else held
            )
        storage = moved[storage]
    return Value(value.dims, value.info, storage)
