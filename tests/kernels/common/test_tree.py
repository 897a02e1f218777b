import numpy as np
import pytest

from acl_py.kernels.common.tree import tree_product, tree_sum
from acl_py.testing import assert_same_bits


def halved(combine, terms):
    """The same tree from the top: the left part is the largest power of two that leaves some."""
    if len(terms) == 1:
        return terms[0]
    left = 1 << (len(terms) - 1).bit_length() - 1
    return combine(halved(combine, terms[:left]), halved(combine, terms[left:]))


@pytest.mark.parametrize("count", [1, 2, 3, 7, 8, 21, 1000])
def test_every_aligned_power_of_two_is_a_subtree(count):
    rows = np.random.default_rng(count).uniform(0.9, 1.1, (count, 9)).astype("float32")
    assert_same_bits(tree_sum(rows.T), halved(np.add, rows))
    assert_same_bits(tree_product(rows.T), halved(np.multiply, rows))


def test_zeros_and_no_terms():
    assert_same_bits(tree_sum(np.float32([[-0.0, -0.0]])), np.float32([0]))
    assert_same_bits(tree_product(np.float32([[-0.0, 1]])), np.float32([-0.0]))
    assert_same_bits(tree_sum(np.ones((2, 0), "int8")), np.int8([0, 0]))
    assert_same_bits(tree_product(np.ones((2, 0))), np.ones(2))
