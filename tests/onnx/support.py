"""Small ONNX models from text, and ONNX Runtime's results for them."""

import copy
import hashlib
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime

from acl_py.onnx import Session

MODELS = Path(__file__).with_name("models")
_QUANTIZERS = ("QuantizeLinear", "DynamicQuantizeLinear", "QLinearConv")
_ROUNDING = 2e-5  # of the largest output


def model(inputs, body, outputs="y", opset=18, **constants):
    """The outputs are left untyped, so that nothing can be read off them."""
    header = f'<ir_version: 10, opset_import: ["": {opset}]>'
    made = onnx.parser.parse_model(f"{header} g ({inputs}) => () {{ {body} }}")
    made.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, outputs.split()))
    for name, value in constants.items():
        made.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(value), name))
    return made


def declaring(made, where, name, dtype, shape=None):
    """The model, with a type for one of its inputs, outputs or other values ("value_info")."""
    listed, code = getattr(made.graph, where), onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    entry = next((each for each in listed if each.name == name), None) or listed.add()
    entry.CopyFrom(onnx.helper.make_tensor_value_info(name, code, shape))
    return made


def onnx_runtime(made, inputs):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    providers = ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(made.SerializeToString(), options, providers).run(
        None, inputs
    )


def assert_same(outputs, expected):
    for got, want in zip(outputs, expected, strict=True):
        np.testing.assert_array_equal(got, want, strict=True)


def counting(*shape, dtype="float32"):
    return np.arange(np.prod(shape, dtype=int), dtype=dtype).reshape(shape)


def digest(outputs):
    return hashlib.sha256(b"".join(each.tobytes() for each in outputs)).hexdigest()[:16]


def _with_unsigned_weights(made):
    """Without VNNI, ONNX Runtime saturates its sums of uint8 by int8. This leaves the same sums."""
    made, weights_at = copy.deepcopy(made), {"MatMulInteger": (1, 3), "QLinearConv": (3, 5)}
    names = {node.input[at] for node in made.graph.node for at in weights_at.get(node.op_type, ())}
    for each in made.graph.initializer:
        if each.name in names and each.data_type == onnx.TensorProto.INT8:
            shifted = onnx.numpy_helper.to_array(each).view("uint8") ^ np.uint8(128)
            each.CopyFrom(onnx.numpy_helper.from_array(np.asarray(shifted), each.name))
    if names:
        del made.graph.value_info[:]
    return made


def assert_agrees(made, inputs, rounding=_ROUNDING):
    """With ONNX Runtime, within float32's rounding.

    That can flip the rounding of a quantised value, which may then differ by one. The nodes after
    it are given ONNX Runtime's value, so that they are held to the same standard.
    """
    whole, cut = _with_unsigned_weights(made), copy.deepcopy(made)
    names = [name for n in made.graph.node if n.op_type in _QUANTIZERS for name in n.output]
    for each in (whole, cut):
        each.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    expected = onnx_runtime(whole, inputs)
    given = {f"{name}!": value for name, value in zip(names[::-1], expected[::-1], strict=False)}
    cut.graph.input.extend(map(onnx.helper.make_empty_tensor_value_info, given))
    for node in cut.graph.node:
        node.input[:] = [f"{name}!" if f"{name}!" in given else name for name in node.input]
    outputs = Session(cut.SerializeToString()).run(None, inputs | given)
    for got, want in zip(outputs, expected, strict=True):
        assert (got.shape, got.dtype) == (want.shape, want.dtype)
        if want.dtype.kind == "f":
            np.testing.assert_allclose(got, want, rtol=0, atol=rounding * abs(want).max())
        else:
            differences = abs(got.astype(int) - want)
            assert differences.max() <= 1
            assert differences.sum() <= 1 + want.size / 1000


def overhead(session):
    """What the activations take, over the most that is in use at once."""
    stages = [leg.stage for each in session._executor._schedules.values() for leg in each.legs]
    return max(stage.nbytes for stage in stages) / max(stage.least for stage in stages)
