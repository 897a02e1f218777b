"""What one layer or one length reuses of another is what it would have worked out itself."""

import gc

import numpy as np
import onnx
import pytest

import acl_py as acl
from acl_py.kernels.core import selector
from acl_py.onnx import RefusedModelError, Session, folding, repeats
from acl_py.onnx.graph import Graph
from acl_py.onnx.lowering import Setting
from acl_py.onnx.operators import random
from acl_py.onnx.tracing import Trace
from acl_py.onnx.types import Names
from acl_py.onnx.values import Value
from acl_py.runtime.opencl import cl
from tests.onnx.support import MODELS, assert_same, counting, declaring, model, onnx_runtime


def traced(graph, shapes, known, budget=folding.BUDGET):
    """The steps and the values, with buffers numbered as they appear."""
    numbers = {}

    def buffer(storage):
        data = None if storage.data is None else storage.data.tobytes()
        return numbers.setdefault(storage, len(numbers)), storage.info, data

    def described(value):
        origins = [(each.node, each.perm, buffer(each.source.storage)) for each in value.lineage()]
        return value.dims, value.info, buffer(value.storage), origins

    dtypes = {name: Names().value(each, later=True).dtype for name, each in graph.inputs.items()}
    given = {name: Value.fresh(shapes[name], dtype) for name, dtype in dtypes.items()}
    setting = Setting(budget=budget)
    trace = Trace(graph, {**graph.weights, **given}, setting, Names(), repeats=known)
    assert trace.through(graph.nodes)
    steps = [(s.config, s.origins, [*map(buffer, s.storages.values())]) for s in setting.steps]
    return steps, {name: described(each) for name, each in trace.values.items() if name}


def assert_unchanged(made, *each_shapes):
    graph, known = Graph.of(made), repeats.Repeats()
    for shapes in each_shapes * 2:
        assert traced(graph, shapes, known) == traced(graph, shapes, None)


def counted(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or original(*given))
    return calls


def layers(count):
    body = " ".join(
        f"m{at} = MatMul(x{at}, w{at}) x{at + 1} = Add(m{at}, b{at})" for at in range(count)
    )
    noise = np.random.default_rng(0)
    weights = {
        f"{name}{at}": noise.integers(-1, 2, shape).astype("float32")
        for at in range(count)
        for name, shape in (("w", (70, 70)), ("b", 70))
    }
    return model("float[n, 70] x0", body, f"x{count}", **weights)


NEARLY_ALIKE = {
    "operator": "a = Add(x, z) b = Sub(x, z)",
    "attribute": "a = Softmax<axis = 0>(x) b = Softmax<axis = 1>(x)",
    "sign of an attribute": "a = Elu<alpha = 0.0>(x) b = Elu<alpha = -0.0>(x)",
    "strides": "t = Transpose(x) a = Neg(x) b = Neg(t)",
    "offset": "p, q = Split<num_outputs = 2>(x) a = Neg(p) b = Neg(q)",
    "shared input": "a = Add(x, x) b = Add(x, z)",
    "input left out": "a = Clip(x, two) b = Clip(x, , two)",
    "output left out": "a = LayerNormalization(x, row) b, c = LayerNormalization(x, row)",
    "short constant": "a = Pow(x, two) b = Pow(x, three)",
    "long constant": "a = Gather(x, forwards) b = Gather(x, backwards)",
    "part of a long constant": "p = Slice(forwards, i, j) q = Slice(backwards, i, j) "
    "a = Neg(p) b = Neg(q)",
    "constant or not": "s = ReduceMax<keepdims = 0>(x) a = Pow(x, s) b = Pow(x, two)",
    "shuffle": "p = Reshape(x, halves) q = Transpose<perm = [0, 2, 1]>(p) "
    "r = Neg(p) s = Transpose<perm = [0, 2, 1]>(r) a = Reshape(s, whole) b = Reshape(q, whole) "
    "u = Reshape(z, halves) v = Transpose<perm = [0, 2, 1]>(u) c = Reshape(v, whole)",
    **{
        op: f"a = {op}(x) b = {op}(x)"
        if "Like" in op
        else f"a = {op}<shape = [3]>() b = {op}<shape = [3]>()"
        for op in random.OPERATORS
    },
}


@pytest.mark.parametrize("body", NEARLY_ALIKE.values(), ids=NEARLY_ALIKE)
def test_nodes_that_are_nearly_alike_stay_apart(body):
    floats = {"two": np.float32(2), "three": np.float32(3), "row": counting(6)}
    lists = {"halves": [6, 2, 3], "whole": [6, 6], "i": [1], "j": [2]}
    indices = {"forwards": np.arange(99) % 6, "backwards": -(np.arange(99) % 6)}
    made = model("float[6, 6] x, float[6, 6] z", body, "a b", **floats, **lists, **indices)
    assert_unchanged(made, {"x": (6, 6), "z": (6, 6)})


def test_what_is_folded_follows_the_budget():
    made = model("float[n] x", "a = Neg(w) b = Add(w, w) c = Add(w, w)", "a b c", w=counting(99))
    graph, known = Graph.of(made), repeats.Repeats()
    for budget in (0, 200, folding.BUDGET, 0):
        assert traced(graph, {"x": (1,)}, known, budget) == traced(graph, {"x": (1,)}, None, budget)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bert.dynamo", "bert.int8", "bert.torchscript", "gpt2.dynamo"])
def test_a_network_is_traced_as_without_them(name):
    shapes = [
        {"input_ids": (2, n), "attention_mask": (2, n), "past": (4, 2, 2, 9 - n, 8)}
        for n in (1, 2, 8, 3)
    ]
    assert_unchanged(onnx.load(MODELS / "networks" / f"{name}.onnx"), *shapes)


def test_a_value_that_is_read_back_is_read_by_each_node():
    body = "a = Reshape(x, p) b = Reshape(x, q)"
    made = model("float[6] x, int64[2] p, int64[2] q", body, "a b")
    session = Session(made.SerializeToString())
    for p, q in [([2, 3], [3, 2]), ([1, 6], [2, 3])]:
        feed = {"x": counting(6), "p": np.array(p), "q": np.array(q)}
        assert_same(session.run(None, feed), onnx_runtime(made, feed))


def test_a_refusal_reports_on_every_node():
    made = model("float[n] x, float[m] z", "a = Neg(x) b = Neg(a) y = Add(b, z)")
    with pytest.raises(RefusedModelError) as refusal:
        Session(made.SerializeToString()).run(None, {"x": counting(2), "z": counting(3)})
    assert [node.verdict for node in refusal.value.report.nodes] == ["accepted"] * 2 + ["refused"]


def test_a_repeat_is_held_to_its_own_declaration():
    made = declaring(model("float[2] x", "a = Neg(x) y = Neg(x)"), "output", "y", "int32")
    graph, given = Graph.of(made), {"x": Value.fresh([2], np.dtype("float32"))}
    trace = Trace(graph, given, Setting(), Names(), repeats=repeats.Repeats())
    assert not trace.through(graph.nodes)


def test_few_are_kept(monkeypatch):
    monkeypatch.setattr(repeats, "_KEPT", 5)
    graph, known = Graph.of(layers(2)), repeats.Repeats()
    for rows in range(1, 9):
        assert traced(graph, {"x0": (rows, 70)}, known) == traced(graph, {"x0": (rows, 70)}, None)
        assert 0 < len(known._lowered) <= 5


def test_layers_share_their_lowering_and_plans_but_not_their_weights(monkeypatch):
    session, feed = Session((made := layers(6)).SerializeToString()), {"x0": np.eye(9, 70, 0, "f")}
    lowered = counted(monkeypatch, Trace, "_visit")
    planned = counted(monkeypatch, selector, "weigh")
    assert_same(session.run(None, feed), onnx_runtime(made, feed))
    assert len(lowered) == 2
    assert len(planned) <= 4  # the first, the last, and each way between two buffers


def test_a_recording_takes_only_the_kernel_objects_of_those_that_are_gone(monkeypatch):
    made, programs = layers(3), acl.Device.default()._queue.programs
    feeds = [{"x0": np.eye(9, 70, at, "f")} for at in range(3)]

    def check(*sessions):
        for feed in feeds:
            for session, each in sessions:
                assert_same(session.run(None, feed), onnx_runtime(each, feed))

    first, second = ((Session(each.SerializeToString()), each) for each in (made, layers(4)))
    check(first, second)
    del first
    gc.collect()
    before, new = len(programs), counted(monkeypatch, cl, "Kernel")
    check((Session(made.SerializeToString()), made), second)
    assert (len(programs), new) == (before, [])
