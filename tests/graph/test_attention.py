"""On a GPU, a small attention is one step, with the bits of its parts."""

import numpy as np
import pytest

import acl_py as acl
from acl_py.graph.steps import View
from tests.graph.support import Builder, kernels

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("as_a_gpu")]

RANDOM = np.random.default_rng(0)


def drawn(*shape, dtype="float32"):
    return RANDOM.standard_normal(shape).astype(dtype)


def by(graph, x, operation, number):
    number = graph.constant(np.array(number, x.info.dtype))
    return graph.call(acl.ArithmeticKernel, x, number, operation=operation)


def heads(graph, rows, size, count=2):
    """As a projection leaves them: the heads of a row are neighbours."""
    storage, info = graph.input(drawn(1, rows, count, size))
    return View(storage, info.transpose((0, 2, 1, 3)))


def scores_of(graph, queries, keys):
    keys = View(keys.storage, keys.info.transpose((0, 1, 3, 2)))
    return graph.call(acl.MatMulKernel, queries, keys)


def attended(graph, scores, values, **how):
    return graph.call(acl.MatMulKernel, graph.call(acl.SoftmaxKernel, scores, **how), values)


@pytest.mark.parametrize(
    ("height", "depth", "length", "width"),
    [(1, 64, 129, 64), (9, 33, 257, 35), (3, 256, 512, 2), (8, 1, 1, 1), (17, 5, 47, 70)],
)
def test_each_size(height, depth, length, width):
    graph = Builder()
    scores = scores_of(graph, heads(graph, height, depth), heads(graph, length, depth))
    scores = by(graph, scores, "divide", depth**0.5)
    scores = graph.call(acl.ArithmeticKernel, graph.input(drawn(length)), scores)
    assert kernels(graph, attended(graph, scores, heads(graph, length, width))) == ["attention"]


def test_every_number_is_taken_on_and_heads_may_share_keys():
    graph = Builder()
    queries = by(graph, heads(graph, 5, 7, count=4), "multiply", 0.3)
    storage, info = heads(graph, 40, 7, count=1)
    keys = by(graph, View(storage, info.transpose((0, 1, 3, 2))), "multiply", -0.7)
    scores = by(graph, graph.call(acl.MatMulKernel, queries, keys), "multiply", 1.1)
    storage, info = graph.input(drawn(41, 6))
    backwards = View(storage, info.view((slice(-1, 0, -1),)))
    result = attended(graph, by(graph, scores, "divide", 1.7), backwards)
    assert kernels(graph, result) == ["attention"]


@pytest.mark.parametrize(("zeroes_nan", "wide"), [(False, False), (True, True)])
def test_rows_that_are_masked_or_not_finite(zeroes_nan, wide, monkeypatch):
    monkeypatch.setattr("acl_py.kernels.core.prepared.needs_wide", lambda config: wide)
    graph, mask, values = Builder(), np.triu(np.full((20, 20), -np.inf, "float32"), 1), drawn(20, 3)
    mask[3], mask[5, 2], mask[7, 0], values[19, 0] = -np.inf, np.nan, np.inf, np.inf
    scores = scores_of(graph, heads(graph, 20, 4), heads(graph, 20, 4))
    x = graph.call(acl.SoftmaxKernel, graph.call(acl.ArithmeticKernel, scores, graph.input(mask)))
    if zeroes_nan:
        is_nan = graph.call(acl.UnaryKernel, x, operation="isnan")
        x = graph.call(acl.WhereKernel, is_nan, graph.constant(np.float32([0])), x)
    assert kernels(graph, graph.call(acl.MatMulKernel, x, graph.input(values))) == ["attention"]


def test_a_result_may_be_the_next_ones_scores():
    graph = Builder()
    scores = scores_of(graph, heads(graph, 4, 3), heads(graph, 5, 3))
    result = attended(graph, attended(graph, scores, heads(graph, 5, 6)), heads(graph, 6, 2))
    assert kernels(graph, result) == ["attention", "softmax", "matmul"]


@pytest.mark.parametrize(
    "why",
    ["kept", "log", "axis", "long", "deep", "many", "half", "bias", "more masks", "more values"],
)
def test_it_stays_apart(why):
    graph, dtype = Builder(), "float16" if why == "half" else "float32"
    height = 1000 if why == "many" else 3
    depth, length = 257 if why == "deep" else 2, 513 if why == "long" else 4
    shapes = [(height, depth), (depth, length), *[(length,)] * (why == "bias")]
    scores = graph.call(acl.MatMulKernel, *(graph.input(drawn(*s, dtype=dtype)) for s in shapes))
    if why == "more masks":
        scores = graph.call(acl.ArithmeticKernel, scores, graph.input(drawn(2, 1, length)))
    values = graph.input(drawn(*[2] * (why == "more values"), length, 2, dtype=dtype))
    result = attended(graph, scores, values, log=why == "log", axis=0 if why == "axis" else -1)
    assert "softmax" in kernels(graph, result, *[scores] * (why == "kept"))
