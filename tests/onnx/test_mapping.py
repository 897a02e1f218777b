"""The profile acl on models: the function that a node is judged as, and ACL's rules for it."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
import pytest

from acl_py.onnx import check

# What ACL 52.3's `validate` said of seeded nodes, on a mock Mali-G710 and without asserts. A line
# is the id, inputs, attributes, number of outputs, function and verdict. An input is a dtype, a
# shape and, for an initializer, its values or true. The verdict is "ok", "ok, but ..." or a cause.
VERDICTS = Path(__file__).with_name("acl_layer_verdicts.jsonl")
RECORDED = defaultdict(list)
for row in map(json.loads, VERDICTS.read_text().splitlines()):
    RECORDED[row[0].partition("-")[0]].append(row)
# Hazards of values and of rounding, which the recorded verdicts do not note.
UNNOTED = {"onnx.negative-indices", "acl.resize.rounding"}


def one_node(op, inputs, attributes, outputs):
    names = [f"x{at}" if each else "" for at, each in enumerate(inputs)]
    node = onnx.helper.make_node(op, names, [f"y{at}" for at in range(outputs)], **attributes)
    graph = onnx.GraphProto(node=[node])
    graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, node.output))
    for name, (dtype, shape, *data) in zip(filter(None, names), filter(None, inputs), strict=True):
        if data and name != "x0":  # with constant data, the node would be folded
            values = np.ones(shape) if data[0] is True else np.reshape(data[0], shape)
            graph.initializer.append(onnx.numpy_helper.from_array(values.astype(dtype), name))
        else:
            code = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
            graph.input.append(onnx.helper.make_tensor_value_info(name, code, shape))
    return onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 21)])


@pytest.mark.parametrize("op", RECORDED)
def test_the_real_librarys_verdicts(op):
    for name, inputs, attributes, outputs, function, said in RECORDED[op]:
        (node,) = check(one_node(op, inputs, attributes, outputs), profile="acl").nodes
        expected = ("accepted", "warning") if said.startswith("ok") else ("refused",)
        assert node.verdict in expected, name
        if said.startswith("ok"):
            hazards = {each.rule for each in node.warnings} - UNNOTED
            assert bool(hazards) == said.startswith("ok, but"), name
        if "onnx.dtype" not in [each.rule for each in node.violations]:
            assert node.function == function, name
