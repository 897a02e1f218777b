"""Node tests whose expected values ONNX's specification does not call for, each shown to be so."""

import copy
import re

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

from tests.onnx.support import onnx_runtime


def named(model, inputs):
    return dict(zip((each.name for each in model.graph.input), inputs, strict=True))


def numpys_own_draws(model, inputs, outputs, expected):
    """No generator is specified, so any zeros and ones will do."""
    assert (outputs[0].shape, outputs[0].dtype) == (expected[0].shape, expected[0].dtype)
    assert set(outputs[0].flat) <= {0, 1}


def padding_that_is_not_there(model, inputs, outputs, expected):
    """It has no pads to count, and yet divides by the taps that ceil_mode leaves hanging over."""
    assert "pads" not in {each.name for each in model.graph.node[0].attribute}
    (theirs,) = onnx_runtime(model, named(model, inputs))
    assert not np.allclose(theirs, expected[0], 1e-3, 1e-6)
    np.testing.assert_allclose(outputs[0], theirs, 1e-3, 1e-6, strict=True)


def more_than_the_body_gives(model, inputs, outputs, expected):
    """These nodes take the logarithm of 1 + tiny, which is 1. The unexpanded operator passes."""
    (theirs,) = ReferenceEvaluator(model).run(None, named(model, inputs))
    assert not np.allclose(theirs, expected[0], 1e-3, 0)
    np.testing.assert_allclose(outputs[0], theirs, 1e-3, 0, strict=True)


def numpys_own_roundings(model, inputs, outputs, expected):
    """Its tolerance is below one step of float16, and ours is the nearer to the exact result."""
    (got,), (want,), wide = outputs, expected, copy.deepcopy(model)
    for attribute in (each for node in wide.graph.node for each in node.attribute):
        if attribute.name == "to" and attribute.i == onnx.TensorProto.FLOAT16:
            attribute.i = onnx.TensorProto.DOUBLE
    given = named(wide, [each.astype("float64") for each in inputs])
    (exact,) = ReferenceEvaluator(wide).run(None, given)
    assert (abs(got - want) <= 2 * np.spacing(want)).all()
    assert np.square(got - exact).mean() <= np.square(want - exact).mean()


_DISPUTED = {
    r"bernoulli.*": numpys_own_draws,
    r"averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True": (
        padding_that_is_not_there
    ),
    r"logsoftmax_small_log_probability.*_expanded(_ver18)?": more_than_the_body_gives,
    r"attention_4d_causal_fp16(_expanded)?": numpys_own_roundings,
}


def showing(name):
    return next((show for p, show in _DISPUTED.items() if re.fullmatch(f"test_{p}", name)), None)
