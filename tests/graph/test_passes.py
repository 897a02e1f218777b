"""The passes do their work, and change no bit."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import acl_py as acl
from acl_py.graph.memory import Lifetime, largest_live_set, place
from acl_py.graph.merging import with_stacked_copies
from acl_py.graph.steps import Step, View
from tests.graph.support import Builder

OPERATIONS = ("add", "add", "subtract", "multiply", "divide", "power", "minimum", "maximum")
FUNCTIONS = ("negative", "reciprocal", "sqrt", "exp", "log", "tanh", "erf", "abs")


def values(*shape, dtype="float32"):
    random = np.random.default_rng(shape)
    array = random.standard_normal(shape).astype(dtype)
    if array.size > 99:
        array.flat[:3] = -0.0, np.inf, np.nan
    return array


def grow(draw, graph, x, pool):
    """One more tensor of four axes, from `x`."""
    dtype, (_, channels, height, width) = x.info.dtype, x.info.sizes

    def weights(*shape):
        return graph.constant(np.nan_to_num(values(*shape, dtype=dtype), posinf=1))

    def pick(*options):
        return draw(st.sampled_from(options))

    alike = [each for each in pool if each.info.shape == x.info.shape]
    elementwise = "binary", "binary", "binary", "unary", "activation"
    kind = pick(*elementwise, "matmul", "conv", "pool", "view", "view", "join", "join", "update")
    if kind == "binary":
        pair = [x, pick(*alike, weights(), weights(width), weights(channels, 1, 1))]
        return graph.call(acl.ArithmeticKernel, *pair[:: pick(1, -1)], operation=pick(*OPERATIONS))
    if kind == "unary":
        return graph.call(acl.UnaryKernel, x, operation=pick(*FUNCTIONS))
    if kind == "activation":
        return graph.call(acl.ActivationKernel, x, activation=pick("relu", "clip"), alpha=-0.5)
    if kind == "matmul":
        return graph.call(acl.MatMulKernel, x, weights(width, pick(1, width, 5)))
    if kind == "conv":
        weight = weights(pick(channels, 3), channels, 3, 3)
        return graph.call(acl.ConvolutionKernel, x, weight, pad_before=1, pad_after=1)
    if kind == "pool":
        return graph.call(acl.PoolingKernel, x, kernel_size=(min(2, height), 1))
    if kind == "join":
        return graph.concatenate([x, pick(*alike)], pick(0, 1, 3))
    if kind == "update":
        return graph.updated(x, weights(1, *x.info.shape[1:]))
    cut = (*[slice(None)] * pick(0, 1, 2, 3), pick(np.s_[::-1], np.s_[::2], np.s_[-2:]))
    options = [x.info.view(cut), x.info.transpose(draw(st.permutations(range(4))))]
    if x.info == x.storage.info:
        options.append(acl.TensorInfo((1, x.info.size // width, 1, width), dtype))
    return View(x.storage, pick(*options))


@pytest.mark.slow
@given(st.data())
def test_no_pass_changes_a_bit_of_a_random_graph(data):
    graph, dtype = Builder(), data.draw(st.sampled_from(("float32",) * 3 + ("float16",)))
    pool = [graph.input(values(2, 4, 3, 5, dtype=dtype))]
    for back in data.draw(st.lists(st.sampled_from((1, 1, 1, 1, 2, 3)), min_size=3, max_size=10)):
        pool.append(grow(data.draw, graph, pool[-back:][0], pool))
    graph.staged(pool[-1], *data.draw(st.lists(st.sampled_from(pool), max_size=1)))


@pytest.mark.parametrize(
    ("dtype", "shared", "kernels"),
    [
        ("float32", False, ["matmul"]),
        ("float32", True, ["matmul", "chain"]),
        pytest.param("float16", False, ["matmul", "chain"], marks=pytest.mark.slow),
    ],
)
def test_a_product_takes_on_its_bias_and_activation(dtype, shared, kernels):
    graph = Builder()
    x, weight = graph.input(values(30, 7, dtype=dtype)), graph.constant(values(7, 9, dtype=dtype))
    product = graph.call(acl.MatMulKernel, x, weight)
    biased = graph.call(acl.ArithmeticKernel, graph.constant(values(9, dtype=dtype)), product)
    _, ran = graph.staged(graph.call(acl.ActivationKernel, biased), *[product] * shared)
    assert [step.config.op for step in ran] == kernels


def test_a_long_chain_takes_few_kernels_and_two_buffers():
    graph = Builder()
    y = x = graph.input(values(1024))
    for _ in range(64):
        y = graph.call(acl.ArithmeticKernel, y, x)
    stage, ran = graph.staged(y)
    assert [step.config.op for step in ran] == ["chain"] * 8
    assert stage.nbytes == 2 * x.info.nbytes


@pytest.mark.parametrize(("shape", "layout"), [((2, 4, 15), (0, 2, 3, 1)), ((2, 60), (0, 1, 2, 3))])
def test_channels_go_last_unless_a_view_runs_through_them(shape, layout):
    graph = Builder()
    x, weight = graph.input(values(2, 4, 3, 5)), graph.constant(values(4, 4, 1, 1))
    image = graph.call(acl.ConvolutionKernel, x, weight)
    rows = View(image.storage, acl.TensorInfo(shape, "float32"))
    _, ran = graph.staged(graph.call(acl.ArithmeticKernel, rows, rows))
    assert ran[0].config.dst.layout == layout


@pytest.mark.parametrize(("read_again", "copies"), [(False, 1), (True, 2)])
def test_a_result_is_made_in_its_place_unless_an_update_would_spoil_it(read_again, copies):
    graph = Builder()
    x = graph.input(values(3, 8))
    double = graph.call(acl.ArithmeticKernel, x, x)
    both = graph.updated(graph.concatenate([double, x], 0), graph.constant(values(1, 8)))
    others = [graph.call(acl.ArithmeticKernel, double, x) for _ in range(read_again)]
    _, ran = graph.staged(both, *others)
    assert [step.config.op for step in ran].count("copy") == copies


@pytest.mark.parametrize(("second", "kernels"), [(0.0, 2), (-0.0, 3)])
def test_a_step_is_not_repeated_for_an_equal_scalar(second, kernels):
    graph = Builder()
    x = graph.input(values(12, 12))
    zeros = (graph.constant(np.float32(each)) for each in (0.0, second))
    pair = [graph.call(acl.ArithmeticKernel, x, zero, operation="multiply") for zero in zeros]
    assert len(graph.staged(graph.call(acl.MatMulKernel, *pair))[1]) == kernels


@pytest.mark.parametrize(
    ("filler", "other", "kernels"),
    [(-0.0, False, ["chain"]), (-np.nan, False, ["unary", "where"]), (1, True, ["unary", "where"])],
)
def test_a_number_is_put_for_nan_in_one_step(filler, other, kernels):
    graph = Builder()
    x, y = graph.input(values(120)), graph.input(values(120)[::-1])
    mask, number = graph.call(acl.UnaryKernel, x, operation="isnan"), np.float32([filler])
    result = graph.call(acl.WhereKernel, mask, graph.constant(number), y if other else x)
    assert [step.config.op for step in graph.staged(result)[1]] == kernels


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize(
    ("filler", "is_kept", "kernels"),
    [
        (0, False, ["masked_softmax"]),
        (-0.0, False, ["softmax", "chain"]),
        (0, True, ["softmax", "chain"]),
    ],
)
def test_a_softmax_itself_puts_zero_for_nan(filler, is_kept, kernels, dtype):
    graph, scores = Builder(), values(6, 20, dtype=dtype)
    scores[3] = -np.inf
    x, number = graph.call(acl.SoftmaxKernel, graph.input(scores)), np.array([filler], dtype)
    mask = graph.call(acl.UnaryKernel, x, operation="isnan")
    result = graph.call(acl.WhereKernel, mask, graph.constant(number), x)
    assert [step.config.op for step in graph.staged(result, *[x] * is_kept)[1]] == kernels


def rows_of(view, *rows):
    return [View(view.storage, view.info.view((slice(at, at + 1),))) for at in rows]


@pytest.mark.parametrize(("rows", "copies"), [((0, 2, 4), 1), ((4, 3, 2), 1), ((0, 1, 3, 4), 2)])
def test_evenly_spaced_copies_are_stacked(rows, copies):
    graph = Builder()
    whole = graph.concatenate(rows_of(graph.input(values(5, 8)), *rows), 0)
    assert len(graph.staged(whole)[1]) == copies


@pytest.mark.parametrize("spoils", ["src", "dst"])
def test_a_copy_passes_no_write_of_its_operands(spoils):
    graph = Builder()
    x, other = (graph.input(values(2, 8) + n) for n in range(2))
    whole = graph.concatenate(rows_of(x, 0, 1), 0)
    (row,) = rows_of(x if spoils == "src" else whole, 1)
    between = Step.of(acl.CopyKernel, {"src": rows_of(other, 0)[0], "dst": row}, {})
    steps = [graph.steps[0], between, graph.steps[1]]
    assert with_stacked_copies(steps) == steps


@given(st.lists(st.tuples(st.integers(1, 40), st.integers(0, 20), st.integers(0, 6)), max_size=30))
def test_buffers_in_use_together_never_meet(drawn):
    buffers = [Lifetime(size, first, first + length) for size, first, length in drawn]
    (offsets, nbytes), used = place(buffers, chunk=64), set()
    for (size, first, last), offset in zip(buffers, offsets, strict=True):
        own = {(step, offset + at) for step in range(first, last + 1) for at in range(size)}
        assert used.isdisjoint(own)
        assert offset // 64 == (offset + size - 1) // 64
        assert 0 <= offset <= nbytes - size
        used |= own
    steps = [step for step, _ in used]
    assert largest_live_set(buffers) == max(map(steps.count, set(steps)), default=0)


def test_the_only_inner_buffer_may_be_empty():
    graph = Builder()
    graph.call(acl.UnaryKernel, graph.input(values(0)), operation="abs")
    result = graph.call(acl.UnaryKernel, graph.input(values(3)), operation="abs")
    assert len(graph.staged(result)[1]) == 2
