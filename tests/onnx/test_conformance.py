"""Kinds of fault that users reported in other runtimes.

Two implementations confirmed each case's values. Its `kind` is model-labelled.
"""

import json
from pathlib import Path

import numpy as np
import onnx.parser
import pytest

from acl_py.onnx import backend

LINES = Path(__file__).with_name("layer_values.jsonl").read_text().splitlines()


def array(described):
    numbers = [float(each) if isinstance(each, str) else each for each in described["data"]]
    return np.array(numbers, described["dtype"]).reshape(described["shape"])


@pytest.mark.slow
@pytest.mark.parametrize("case", [*map(json.loads, LINES)], ids=lambda case: case["id"])
def test_a_reported_fault(case):
    model = onnx.parser.parse_model(case["model"])
    outputs = backend.run_model(model, [*map(array, case["inputs"])])
    for got, want in zip(outputs, map(array, case["outputs"]), strict=True):
        if want.dtype.kind == "f":
            np.testing.assert_allclose(got, want, case["rtol"], case["atol"], strict=True)
        else:
            np.testing.assert_array_equal(got, want, strict=True)
