"""Small ONNX models from text, and ONNX Runtime's results for them."""

from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime

MODELS = Path(__file__).with_name("models")


def model(inputs, body, outputs="y", opset=18, **constants):
    """The outputs are left untyped, so that nothing can be read off them."""
    header = f'<ir_version: 10, opset_import: ["": {opset}]>'
    made = onnx.parser.parse_model(f"{header} g ({inputs}) => () {{ {body} }}")
    made.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, outputs.split()))
    for name, value in constants.items():
        made.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(value), name))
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
