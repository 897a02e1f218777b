"""Repairing a small model, and holding the result to the original with no kernel compiled."""

import copy
import tempfile
from pathlib import Path

import numpy as np
import onnx

import acl_py as acl
from acl_py.onnx import Session, files
from acl_py.onnx.fixing import repair, saving
from acl_py.onnx.fixing.ranges import Range
from acl_py.onnx.fixing.revision import Revision
from acl_py.onnx.fixing.summary import summary
from acl_py.onnx.session import NodeArg
from acl_py.onnx.types import SPELLINGS
from tests.onnx.support import onnx_runtime


def begun(made, shapes=None, **ranges):
    stated = {name: Range(*ends) for name, ends in ranges.items()}
    options = {"profile": "acl", "device": acl.Device.default(), "stated": stated}
    return Revision(made, files.read_inside, shapes=shapes or {}, **options)


def fixed(made, shapes=None, **ranges):
    """The repaired model, which is valid ONNX, and what is said of it."""
    before = (revision := begun(made, shapes, **ranges)).scope.report
    repair(revision)
    with tempfile.TemporaryDirectory() as folder:
        saving.save(revision, path := Path(folder, "fixed.onnx"))
        onnx.checker.check_model(path, full_check=True)
        return onnx.load(path), summary(before, revision.scope)


def ops(graph):
    return " ".join(node.op_type for node in getattr(graph, "graph", graph).node)


def drawn(made, **given):
    """Inputs of the declared shapes. Floats span many binades, so that a sum's order shows."""
    random, feed = np.random.default_rng(0), {}
    for name, spelling, shape in (NodeArg._of(each.name, each.type) for each in made.graph.input):
        dtype = np.dtype(SPELLINGS[spelling])
        floats = random.standard_normal(shape) * 2.0 ** random.integers(-3, 3, shape)
        value = given.get(name, floats if dtype.kind == "f" else floats > 0)
        feed[name] = np.asarray(value, dtype)
    return feed


def on_the_host(made, feed):
    """Its outputs. With the inputs as weights, the kernels' references work them out."""
    (made := copy.deepcopy(made)).graph.ClearField("input")
    made.graph.initializer.extend(onnx.numpy_helper.from_array(v, n) for n, v in feed.items())
    return Session(made.SerializeToString()).run(None, {})


def assert_alike(made, result, **given):
    """Bit for bit, and in ONNX Runtime within its rounding."""
    feed = drawn(result, **given)
    outputs = on_the_host(result, feed), on_the_host(made, feed), onnx_runtime(result, feed)
    for got, want, theirs in zip(*outputs, strict=True):
        assert (got.dtype, got.shape, got.tobytes()) == (want.dtype, want.shape, want.tobytes())
        rounding = 1e-4 * (want.dtype.kind == "f")
        np.testing.assert_allclose(theirs, want, rounding, rounding, strict=True)
