"""The `hot_slot` variant gives the very bits of additions made one at a time.

The fuzzer can only bound the error of a long sum. These sums have one right answer.
"""

import attrs
import numpy as np
import pytest

import acl_py as acl
from acl_py.kernels.core import selector
from acl_py.kernels.core.job import GROUP, Job
from acl_py.kernels.scatter.variants.hot_slot import batch_length
from acl_py.testing import assert_same_bits, hostile
from tests.kernels.scatter.test_variants import scatter


def hot_sum(updates, indices, dst):
    tensors = [acl.Tensor.from_numpy(array) for array in (updates, indices, dst)]
    kernel = acl.ScatterKernel.configure(*(t.info for t in tensors), reduction="add", ordered=False)
    kernel.with_variant("hot_slot").run_op(*tensors)
    return tensors[-1].numpy()


def in_order(updates, indices, dst):
    return acl.ScatterKernel.reference(updates, indices, dst, reduction="add")


@pytest.mark.parametrize("count", [1, 2, 700, 70_001])
def test_equal_terms_sum_as_in_every_order(count):
    start, term = np.float32(
        [
            (0, 0.1),  # each binade rounds it in another way
            (2**24 - 1001, 1),  # it stops growing, where partial sums would go on
            (2**23 + 1, 1.5),  # ties, from an odd sum
            (77.7, -0.3),  # through zero
            (-1, 2**-25),  # a quarter step at an edge
            (-1, 1.1 * 2**-25),
            (0, 1e-42),
            (0, 3e34),  # to infinity
            (np.inf, -3e38),
            (1, np.inf),
            (-np.inf, np.inf),
            (np.inf, np.nan),
            (1, np.nan),
            (-0.0, 0),
            (-0.0, -0.0),
        ]
    ).T
    arrays = np.tile(term, (count, 1)), np.zeros((count, 1), "int32"), start[None]
    assert_same_bits(hot_sum(*arrays), in_order(*arrays), any_nan=True)


def _patterns(random, length, width):
    """Starts, and terms of both signs, from a fraction of a step up to the size of the sum."""
    starts = np.ldexp(random.choice([-1, 1, 1.5, -1.9999], width), random.integers(-3, 4, width))
    starts *= 1 + random.integers(-3, 4, width) * 2.0 ** random.integers(-23, -8, width)
    terms = random.standard_normal((length, width)) + random.choice([0, 0.1, -1], width)
    terms -= terms.mean(axis=0) * random.choice([0, 0.99], width)
    grain = 2.0 ** random.choice([1, 3, 24], width)  # few bits make many ties
    scale = 2.0 ** random.integers(-30, 2, width)
    return starts.astype("float32"), (np.round(terms * grain) / grain * scale).astype("float32")


@pytest.mark.parametrize(
    ("count", "width"),
    [(16, 300), (32 * 100, 300), (256 * 600, 24), pytest.param(2**22, 6, marks=pytest.mark.long)],
)
def test_equal_batches_sum_as_in_every_order_of_them(count, width):
    random, length = np.random.default_rng(count), batch_length(count)
    start, batch = _patterns(random, length, width)
    start[:4], batch[:, :4] = (hostile(random, s, "float32") for s in ((4,), (length, 4)))
    rest = np.zeros((count, 1), "int32"), start[None]
    expected = in_order(np.tile(batch, (count // length, 1)), *rest)
    result = hot_sum(np.repeat(batch, count // length, axis=0), *rest)
    assert_same_bits(result, expected, any_nan=True)


@pytest.mark.parametrize("block", [(), (3,), (8,)])
@pytest.mark.parametrize("share", [0, 0.7])
def test_every_update_counts_once_beside_a_hot_slot(block, share):
    random, count = np.random.default_rng(0), 140_000
    updates = random.integers(-100, 101, (count, *block)).astype("float32")  # nothing rounds
    indices = np.where(random.random(count) < share, 5, random.integers(-1, 51, count))
    arrays = updates, indices.astype("int32")[:, None], np.ones((50, *block), "float32")
    assert_same_bits(hot_sum(*arrays), in_order(*arrays))


@pytest.mark.parametrize(
    ("count", "dst", "variant"),
    [
        (10**7, (1,), "hot_slot"),
        (10**7, (300,), "sort"),  # atomics would queue at a few cache lines
        (10**7, (10**7,), "hot_slot"),
        (10**6, (10**6, 64), "hot_slot"),
        (10**4, (10**4, 64), "atomic"),  # not worth two more launches
    ],
)
def test_the_choice_for_an_unordered_sum_on_a_large_gpu(count, dst, variant):
    info = attrs.evolve(acl.Device.default().info, kind="gpu", compute_units=132, ptx=90)
    config = scatter(count, dst, 1, "float32", reduction="add", ordered=False)
    candidates = selector.weigh(acl.ScatterKernel.variants, Job(config, info, False, GROUP))
    assert selector.preference(candidates)[0].variant.name == variant
