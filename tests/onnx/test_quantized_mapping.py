"""The profile acl on quantised models and on channels-last tensors."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper

from acl_py.onnx import check

# What ACL 52.3's `validate` said of seeded calls, on a mock Mali-G710 and without asserts. They are
# picked from 60,000 so as to hold each of its messages for each operator.
# A line is a form, an operator, its inputs, its attributes, its output, ACL's function, and whether
# it accepted the call. A tensor is a dtype, a shape and, for an initializer, its values or
# true. A quantised one goes on with a scale, a zero point and perhaps the axis of its channels.
VERDICTS = Path(__file__).with_name("acl_quantized_and_nhwc_verdicts.jsonl")
RECORDED = defaultdict(list)
for form, *row in map(json.loads, VERDICTS.read_text().splitlines()):
    RECORDED[form].append(row)


class Builder:
    def __init__(self):
        self.graph = onnx.GraphProto()

    def tensor(self, dtype, shape, data=False):
        name = f"x{len(self.graph.input) + len(self.graph.initializer)}"
        if data is False:
            code = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
            self.graph.input.append(helper.make_tensor_value_info(name, code, shape))
        else:
            array = np.full(shape, data, dtype)
            self.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
        return name

    def operands(self, dtype, shape, data, scale, zero, axis=None):
        """The integers, the scale and the zero point."""
        each = [] if axis is None else [shape[axis]]
        parameters = self.tensor("float32", each, scale), self.tensor(dtype, each, zero)
        return shape is not None and self.tensor(dtype, shape, data), *parameters

    def real(self, described):
        if described is None or len(described) <= 3:
            return self.tensor(*described) if described else ""
        axis = {"axis": described[5]} if described[5:] else {}
        return self.node("DequantizeLinear", self.operands(*described), axis)

    def node(self, op, inputs, attributes):
        name = f"y{len(self.graph.node)}"
        self.graph.node.append(helper.make_node(op, inputs, [name], **attributes))
        return name

    def checked(self, output):
        self.graph.output.append(helper.make_empty_tensor_value_info(output))
        model = helper.make_model(self.graph, opset_imports=[helper.make_opsetid("", 21)])
        return check(model, profile="acl").nodes


def as_qdq(op, inputs, attributes, output):
    """The reports of the operator and of the QuantizeLinear after it."""
    model = Builder()
    result = model.node(op, [*map(model.real, inputs)], attributes)
    last = model.node("QuantizeLinear", [result, *model.operands(*output)[1:]], {})
    return model.checked(last)[-2:]


def as_one_node(op, inputs, attributes, output):
    model = Builder()
    if op.endswith("Integer"):
        (x, _, x_zero), (w, _, w_zero) = (model.operands(*each) for each in inputs)
        names = [x, w, x_zero, w_zero]
    elif output is None:
        names = [*map(model.real, inputs)]
    else:
        names = [name for each in inputs[:2] for name in model.operands(*each)]
        names += [*model.operands(*output)[1:], *(model.tensor(*b[:3]) for b in inputs[2:])]
        op = f"QLinear{op}"
    return model.checked(model.node(op, names, attributes))[0]


def is_taken(report):
    assert all(each.rule.startswith("acl.") for each in report.violations)
    return {"accepted": True, "warning": True, "refused": False}[report.verdict]


def qdq_verdict(*call):
    operator, last = as_qdq(*call)
    is_one_call = last.function == operator.function
    assert not is_one_call or is_taken(last) == is_taken(operator)
    return operator.function, is_one_call and is_taken(operator)


def node_verdict(*call):
    report = as_one_node(*call)
    return report.function, is_taken(report)


def nhwc_verdict(*call):
    """That of the kernel which the node is judged as, with its images' channels last."""
    report = as_one_node(*call)
    config = report._configs[0].resolved()
    layout = "nhwc" if config.src.rank == 4 else "ndhwc"
    status = config.replace(
        src=config.src.replace(layout=layout), dst=config.dst.replace(layout=layout)
    ).validate()
    assert not [each for each in status.warnings if each.rule.endswith("axis-order")]
    return report.function, bool(status)


JUDGES = {"qdq": qdq_verdict, "node": node_verdict, "nhwc": nhwc_verdict}


@pytest.mark.parametrize("form", JUDGES)
def test_the_real_librarys_verdicts(form):
    assert {accepted for *_, accepted in RECORDED[form]} == {False, True}
    for *call, function, accepted in RECORDED[form]:
        ours, is_accepted = JUDGES[form](*call)
        assert is_accepted == accepted, call
        assert ours == (None if call[0] == "ConvInteger" else function), call
