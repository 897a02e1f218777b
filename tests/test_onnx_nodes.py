"""Every node test of the onnx package that uses only our operators and dtypes."""

import copy
import warnings
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx.backend.test.loader import load_model_tests

from acl_py.onnx import backend, check
from acl_py.onnx.operators import OPERATORS
from acl_py.onnx.types import DTYPES

pytestmark = pytest.mark.slow


def as_array(value):
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


def is_ours(model):
    graph = model.graph
    stored = [each.t for node in graph.node for each in node.attribute if each.HasField("t")]
    codes = [
        *(value.type.tensor_type.elem_type for value in (*graph.input, *graph.output)),
        *(tensor.data_type for tensor in (*graph.initializer, *stored)),
        *(each.i for node in graph.node for each in node.attribute if each.name == "to"),
    ]
    operators = all(node.op_type in OPERATORS and not node.domain for node in graph.node)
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
    return [(case, model) for case, model in pairs if is_ours(model)]


def test_the_rule_selects_every_operator(cases):
    assert {node.op_type for _, model in cases for node in model.graph.node} == set(OPERATORS)
    assert len(OPERATORS) == 37
    if onnx.__version__.startswith("1.24."):
        assert len(cases) == 310


def test_hiding_the_sizes_never_refuses(cases):
    for case, model in cases:
        hidden = copy.deepcopy(model)
        for dim in (d for each in hidden.graph.input for d in each.type.tensor_type.shape.dim):
            dim.Clear()
        assert check(hidden), case.name


def with_constant_inputs(model, inputs):
    model = copy.deepcopy(model)
    for declared, array in zip(model.graph.input, inputs, strict=True):
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, declared.name))
    return model


@pytest.mark.parametrize("folded", [False, True], ids=["device", "folded"])
@pytest.mark.parametrize("op", sorted(OPERATORS))
def test_cases_that_end_in(op, folded, cases):
    chosen = [(case, model) for case, model in cases if model.graph.node[-1].op_type == op]
    assert chosen
    faults = []
    for case, model in chosen:
        sets = data_sets(case)
        assert sets
        for sides in sets:
            inputs, expected = ([np.asarray(as_array(each)) for each in side] for side in sides)
            try:
                if folded:
                    prepared = backend.prepare(with_constant_inputs(model, inputs))
                    assert {node.becomes for node in prepared.report.nodes} == {("constant",)}
                    outputs = prepared.run([])
                else:
                    outputs = backend.prepare(model).run(inputs)
                for got, want in zip(outputs, expected, strict=True):
                    if want.dtype.kind == "f":
                        np.testing.assert_allclose(got, want, case.rtol, case.atol, strict=True)
                    else:
                        np.testing.assert_array_equal(got, want, strict=True)
            except Exception as fault:
                fault.add_note(f"in {case.name}")
                faults.append(fault)
    if faults:
        raise ExceptionGroup(f"{len(faults)} of {len(chosen)} cases failed", faults)
