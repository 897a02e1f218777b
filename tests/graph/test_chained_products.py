"""On a GPU, a product takes on the elementwise steps after it, and its like beside it."""

import numpy as np
import pytest

import acl_py as acl
from acl_py.graph.chained_products import ChainedMatMulKernel
from acl_py.graph.steps import View
from acl_py.kernels.core.variant import find_variant
from tests.graph.support import Builder, kernels
from tests.graph.test_passes import values

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("as_a_gpu")]


def dense(graph, rows):
    x, weight, bias = (graph.input(values(*shape)) for shape in ((rows, 7), (7, 12), (12,)))
    return graph.call(acl.MatMulKernel, x, weight, bias)


@pytest.mark.parametrize(("rows", "only"), [(1, None), (700, None), (70, "large_tiles")])
def test_inputs_lie_as_the_bias_and_as_the_result(rows, only, monkeypatch):
    if only:
        variant = find_variant(ChainedMatMulKernel.variants, only)
        monkeypatch.setattr(ChainedMatMulKernel, "variants", (variant,))
    graph = Builder()
    skip = graph.input(values(rows + 1, 12))
    skip = View(skip.storage, skip.info.view((slice(1, None),)))
    scale, product = graph.input(values(12) + 1), dense(graph, rows)
    scaled = graph.call(acl.ArithmeticKernel, scale, product, operation="multiply")
    total = graph.call(acl.ArithmeticKernel, scaled, skip, operation="subtract")
    assert kernels(graph, graph.call(acl.ActivationKernel, total)) == ["chained_matmul"]


def test_the_result_may_be_reshaped_first():
    graph = Builder()
    product = dense(graph, 6)
    reshaped = View(product.storage, acl.TensorInfo((2, 3, 12), "float32"))
    total = graph.call(acl.ArithmeticKernel, reshaped, graph.input(values(2, 3, 12)))
    assert kernels(graph, total) == ["chained_matmul"]


@pytest.mark.parametrize("why", ["read elsewhere", "another layout", "a part", "read twice"])
def test_it_stays_apart(why):
    graph = Builder()
    product, other = dense(graph, 12), graph.input(values(12, 12))
    turned = {each: View(each.storage, each.info.transpose((1, 0))) for each in (product, other)}
    half = View(product.storage, product.info.view((slice(6),)))
    inputs = {
        "read elsewhere": (product, other),
        "another layout": (product, turned[other]),
        "a part": (half, half),
        "read twice": (product, turned[product]),
    }[why]
    total = graph.call(acl.ArithmeticKernel, *inputs)
    wanted = [product] * (why == "read elsewhere")
    assert kernels(graph, total, *wanted) == ["matmul", "arithmetic"]


def test_a_result_that_is_read_backwards_stays_apart():
    graph = Builder()
    views = dense(graph, 12), graph.input(values(12, 12))
    views = [View(at, info.view((slice(None, None, -1),))) for at, info in views]
    total = graph.concatenate([graph.call(acl.ArithmeticKernel, *views)], 0)
    backwards = View(total.storage, total.info.view((slice(None, None, -1),)))
    assert kernels(graph, graph.concatenate([backwards], 0))[:2] == ["matmul", "arithmetic"]


@pytest.mark.parametrize("groups", [1, 8])
def test_a_convolution_adds_its_input(groups):
    graph, how = Builder(), {"pad_before": 1, "pad_after": 1}
    x, first = graph.input(values(2, 8, 5, 5)), graph.constant(values(8, 8, 1, 1))
    x = graph.call(acl.ConvolutionKernel, x, first)
    weight = graph.constant(np.nan_to_num(values(8, 8 // groups, 3, 3), posinf=1))
    total = graph.call(
        acl.ArithmeticKernel, graph.call(acl.ConvolutionKernel, x, weight, groups=groups, **how), x
    )
    ran = kernels(graph, graph.call(acl.ConvolutionKernel, total, first))
    assert ran == ["convolution", "chained_convolution", "convolution"]


def test_a_scale_moves_up_past_other_steps_and_its_result_stays_transposed():
    graph = Builder()
    queries, keys = dense(graph, 5), dense(graph, 6)
    keys = View(keys.storage, keys.info.transpose((1, 0)))
    half = graph.constant(np.float32(0.5))
    scaled = [
        graph.call(acl.ArithmeticKernel, x, half, operation="multiply") for x in (queries, keys)
    ]
    ran = kernels(graph, graph.call(acl.MatMulKernel, *scaled))
    assert ran == ["chained_matmul", "chained_matmul", "matmul"]


def test_a_sum_does_not_move_up_past_its_other_input():
    graph = Builder()
    product, later = (
        dense(graph, 5),
        graph.call(acl.UnaryKernel, graph.input(values(5, 12)), operation="abs"),
    )
    ran = kernels(graph, graph.call(acl.ArithmeticKernel, product, later))
    assert ran == ["matmul", "unary", "arithmetic"]


def layers(graph, x, count, *, has_bias=True):
    dtype, (*_, depth) = x.info.dtype, x.info.shape
    shapes = [(depth, 8), *[(8,)] * has_bias]
    weights = ([graph.constant(values(*s, dtype=dtype) + n) for s in shapes] for n in range(count))
    return [graph.call(acl.MatMulKernel, x, *each) for each in weights]


@pytest.mark.parametrize("dtype", [pytest.param("float16", marks=pytest.mark.long), "float32"])
def test_attentions_three_products_are_one_step_with_their_scales(dtype):
    graph = Builder()
    queries, keys, held = layers(graph, graph.input(values(2, 9, 7, dtype=dtype)), 3)
    keys = View(keys.storage, keys.info.transpose((0, 2, 1)))
    scaled = [
        graph.call(
            acl.ArithmeticKernel, x, graph.constant(np.array(by, dtype)), operation="multiply"
        )
        for x, by in ((queries, 0.3), (keys, 0.7))
    ]
    result = graph.call(acl.MatMulKernel, graph.call(acl.MatMulKernel, *scaled), held)
    assert kernels(graph, result) == ["chained_matmul", "matmul", "matmul"]


@pytest.mark.parametrize(("count", "stacks"), [(2, 1), (5, 2), (6, 2)])
def test_a_few_products_of_one_lhs_are_stacked(count, stacks):
    graph = Builder()
    products = layers(graph, graph.input(values(3, 7)), count, has_bias=False)
    later = [graph.call(acl.MatMulKernel, x, graph.input(values(8, 2))) for x in products]
    assert len(kernels(graph, *later)) == count + stacks


def test_a_result_that_is_kept_is_not_stacked():
    graph = Builder()
    kept, other = layers(graph, graph.input(values(3, 7)), 2)
    assert (
        len(kernels(graph, kept, graph.call(acl.MatMulKernel, other, graph.input(values(8, 2)))))
        == 3
    )


def test_a_stacked_result_can_be_updated_in_place():
    graph = Builder()
    products = layers(graph, graph.input(values(3, 7)), 2)
    updated = [graph.updated(x, graph.input(values(1, 8))) for x in products]
    assert kernels(graph, graph.call(acl.ArithmeticKernel, *updated)).count("matmul") == 1


def test_a_product_is_not_stacked_above_an_update_of_its_lhs():
    graph = Builder()
    x = graph.call(acl.UnaryKernel, graph.input(values(3, 7)), operation="abs")
    (before,) = layers(graph, x, 1)
    (after,) = layers(graph, graph.updated(x, graph.input(values(1, 7))), 1)
    ran = kernels(
        graph, graph.call(acl.WhereKernel, graph.constant([True, False] * 4), before, after)
    )
    assert ran == ["unary", "matmul", "scatter", "matmul", "where"]
