"""Random Tensors are the stated function of the seed, and follow their laws."""

import numpy as np
import pytest

import acl_py as acl
from acl_py.kernels.common.philox import PhiloxKernel

pytestmark = pytest.mark.slow


def words(seed, count):
    key = tuple(np.random.SeedSequence(seed).generate_state(4).tolist())
    return PhiloxKernel.reference(np.arange(count), key).tolist()


def test_draws_take_the_stream_s_words_in_order():
    random, bits = acl.default_rng(7), words(7, 10)
    assert random.random((2, 2), "float32").reshape(-1).tolist() == [
        (word >> 40) / 2**24 for word in bits[:4]
    ]
    assert random.integers(-3, 7).item() == bits[4] % 10 - 3
    assert random.permutation(5).tolist() == sorted(range(5), key=bits[5:].__getitem__)


@pytest.mark.parametrize("span", [2**32 + 1, 3 * 2**62, 2**64 - 1])
def test_a_wide_range_of_integers_takes_128_bits(span):
    bits = words(1, 200)
    expected = [(a << 64 | b) * span >> 128 for a, b in zip(bits[::2], bits[1::2], strict=True)]
    assert acl.default_rng(1).integers(span, size=100, dtype="uint64").tolist() == expected


def test_normal_numbers_follow_their_law_however_the_draw_is_cut():
    many, random = acl.default_rng(0).standard_normal(10**5, "float32").numpy(), acl.default_rng(0)
    quantiles = np.quantile(many, [0.025, 0.25, 0.5, 0.75, 0.975])
    np.testing.assert_allclose(quantiles, [-1.96, -0.674, 0, 0.674, 1.96], atol=0.03)
    parts = [random.standard_normal(count, "float32") for count in (3, 0, 4)]
    assert acl.concatenate(parts).tolist() == many[:7].tolist()


def test_parameters_broadcast():
    drawn = acl.default_rng(2).uniform([0, 10], acl.asarray([1.0, 14.0]))
    first, second = ((word >> 11) / 2**53 for word in words(2, 2))
    assert drawn.tolist() == [first, second * 4 + 10]


@pytest.mark.parametrize(
    ("draw", "error", "cause"),
    [
        (lambda random: random.integers(3, 3), ValueError, "empty"),
        (lambda random: random.integers(257, dtype="uint8"), ValueError, "within uint8"),
        (lambda random: random.random(3, "int32"), TypeError, "float16"),
        (lambda random: random.random(-1), ValueError, "size"),
        (lambda random: random.normal(0, -1), ValueError, "negative"),
        (lambda random: random.normal([[0], [1]], size=3), ValueError, "size is 3"),
    ],
)
def test_a_refused_draw_takes_nothing(draw, error, cause):
    random = acl.default_rng(7)
    with pytest.raises(error, match=cause):
        draw(random)
    assert random.integers(10).item() == words(7, 1)[0] % 10
