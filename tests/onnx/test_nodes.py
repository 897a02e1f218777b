"""Every node test of the onnx package that uses only our operators and dtypes."""

import copy
import re
import warnings
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx.backend.test.loader import load_model_tests

from acl_py.onnx import RefusedModelError, backend, check
from acl_py.onnx.operators import OPERATORS
from acl_py.onnx.types import DTYPES
from tests.onnx import disputed

pytestmark = pytest.mark.slow

SHARDS = 8
TRAINS = re.compile(r"training_mode|training_dropout(_default)?(_mask)?$")


def as_array(value):
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


def nodes_of(graph):
    for node in graph.node:
        yield node
        yield from (each for attribute in node.attribute for each in nodes_of(attribute.g))


def is_ours(model):
    graph, nodes = model.graph, [*nodes_of(model.graph)]
    stored = [each.t for node in nodes for each in node.attribute if each.HasField("t")]
    codes = [
        *(value.type.tensor_type.elem_type for value in (*graph.input, *graph.output)),
        *(tensor.data_type for tensor in (*graph.initializer, *stored)),
        *(each.i for node in nodes for each in node.attribute if each.name == "to"),
    ]
    operators = all(node.op_type in {*OPERATORS, "If"} and not node.domain for node in nodes)
    return operators and set(codes) <= set(DTYPES)


def data_sets(case):
    """Older releases keep their cases in files."""
    if case.model_dir is None:
        return case.data_sets
    return [
        [
            [onnx.load_tensor(path) for path in sorted(folder.glob(f"{side}_*.pb"))]
            for side in ("input", "output")
        ]
        for folder in Path(case.model_dir).glob("test_data_set_*")
    ]


@pytest.fixture(scope="module")
def cases():
    """Making them takes seconds, so it is not done while tests are collected."""
    with warnings.catch_warnings(action="ignore"):  # the cases of other operators overflow
        found = load_model_tests(kind="node")
    pairs = ((c, c.model or onnx.load(Path(c.model_dir, "model.onnx"))) for c in found)
    ours = {case.name: (case, model, is_ours(model)) for case, model in pairs}
    # A function's case counts if the twin in which ONNX expanded its body does.
    expanded = {name.partition("_expanded")[0] for name, (*_, counts) in ours.items() if counts}
    return [(case, m) for name, (case, m, counts) in ours.items() if counts or name in expanded]


def test_the_rule_selects_every_operator(cases):
    untested = set(OPERATORS) - {node.op_type for _, model in cases for node in model.graph.node}
    assert {op for op in untested if onnx.defs.has(op) and not op.startswith("Random")} == set()
    if onnx.__version__.startswith("1.24."):
        assert len(cases) >= 1500  # so that the rule drops none unnoticed


def test_hiding_the_sizes_never_refuses(cases):
    for case, model in cases:
        hidden = copy.deepcopy(model)
        for dim in (d for each in hidden.graph.input for d in each.type.tensor_type.shape.dim):
            dim.Clear()
        assert check(hidden) or TRAINS.search(case.name), case.name


def with_constant_inputs(model, inputs):
    model = copy.deepcopy(model)
    for declared, array in zip(model.graph.input, inputs, strict=True):
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, declared.name))
    return model


def run(case, model, inputs, expected, folded):
    if TRAINS.search(case.name):
        with pytest.raises(RefusedModelError, match=r"onnx\.inference"):
            backend.prepare(model).run(inputs)
        return
    prepared = backend.prepare(with_constant_inputs(model, inputs) if folded else model)
    if folded and max(each.size for each in (*inputs, *expected)) <= 16:
        assert {node.becomes for node in prepared.report.nodes} == {("constant",)}
    outputs = prepared.run([] if folded else inputs)
    if show := disputed.showing(case.name):
        show(model, inputs, outputs, expected)
        return
    for got, want in zip(outputs, expected, strict=True):
        if want.dtype.kind == "f":
            np.testing.assert_allclose(got, want, case.rtol, case.atol, strict=True)
        else:
            np.testing.assert_array_equal(got, want, strict=True)


@pytest.mark.parametrize(
    "folded", [pytest.param(False, marks=pytest.mark.long), True], ids=["device", "folded"]
)
@pytest.mark.parametrize("shard", range(SHARDS))
def test_cases(shard, folded, cases):
    chosen = cases[shard * len(cases) // SHARDS : (shard + 1) * len(cases) // SHARDS]
    faults = []
    for case, model in chosen:
        sets = data_sets(case)
        assert sets
        for sides in sets:
            inputs, expected = ([np.asarray(as_array(each)) for each in side] for side in sides)
            try:
                run(case, model, inputs, expected, folded)
            except Exception as fault:
                fault.add_note(f"in {case.name}")
                faults.append(fault)
    if faults:
        raise ExceptionGroup(f"{len(faults)} of {len(chosen)} cases failed", faults)
