"""The reduction `mean`: its definition, and the two variants that run it."""

from fractions import Fraction

import numpy as np
import pytest

import acl_py as acl
from acl_py.dtypes import INTEGERS
from acl_py.testing import assert_same_bits, check_config, check_kernel, hostile
from tests.support import rules_of

MEAN = {"reduction": "mean"}


def reference_of(terms):
    """The mean that the first of `terms`, in dst, makes with the rest."""
    indices = np.zeros((len(terms) - 1, 1), "int32")
    return acl.ScatterKernel.reference(terms[1:], indices, terms[:1], **MEAN)


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_an_integer_mean_is_the_floor_of_the_exact_one(dtype):
    random = np.random.default_rng(0)
    for count in range(1, 40):
        terms = hostile(random, (count,), dtype)
        assert reference_of(terms).tolist() == [Fraction(sum(terms.tolist()), count) // 1]


BIG = float(np.finfo("float32").max)


@pytest.mark.parametrize(
    ("dtype", "terms", "mean"),
    [
        ("float16", [2048, 1, 1, 1, 1], 410.5),  # summed in float16, each 1 would be lost
        ("float16", [60000, 60000], 60000),
        ("float32", [2**24, 1, 1, 2], 2**22 + 0.5),  # in index order, the ones are lost
        ("float32", [1, 1, 3], 5 / 3),
        ("float32", [-0.0, -0.0], -0.0),
        ("float32", [BIG] * 25, pytest.approx(BIG)),
        ("float32", [BIG, BIG, -BIG, -BIG], 0),
        ("float32", [BIG, BIG, -np.inf], -np.inf),
        ("float32", [np.inf, 1, -np.inf], np.nan),
        ("int64", [-2, -3, -3], -3),
        ("int64", [2**63 - 1, 2**63 - 1, 2**63 - 4], 2**63 - 2),
    ],
)
def test_corners(dtype, terms, mean):
    terms = np.array(terms, dtype)
    result = acl.scatter(terms[:1], [[0]] * (len(terms) - 1), terms[1:], **MEAN)
    assert_same_bits(result, reference_of(terms))
    if isinstance(mean, int | float):
        assert_same_bits(result, np.array([mean], dtype))
    else:
        assert result[0] == mean


def test_an_element_that_no_index_picks_keeps_its_bits():
    data = np.uint32([0x7F800001, 0]).view("float32")
    assert acl.scatter(data, [[1]], [4], **MEAN).view("uint32")[0] == 0x7F800001


def test_bools_and_the_acl_profile_refuse_it():
    def validate(dtype, **keywords):
        shapes = ((6,), dtype), ((6, 1), "int32"), ((5,), dtype)
        return acl.ScatterKernel.validate(*(acl.TensorInfo(*s) for s in shapes), **MEAN, **keywords)

    assert validate("float32")
    assert rules_of(validate("bool")) == ["scatter.bool-mean"]
    assert rules_of(validate("float32", profile="acl")) == ["acl.scatter.attributes"]


@pytest.mark.parametrize(
    ("variant", "dtype"),
    [
        ("sort", "float32"),
        ("general", "float32"),
        ("general", "int64"),
        *(
            pytest.param(*pair, marks=pytest.mark.slow)
            for pair in (
                ("sort", "uint64"),
                ("sort", "float16"),
                ("general", "float64"),
                ("general", "int8"),
            )
        ),
    ],
)
def test_variant_equals_the_reference(variant, dtype):
    check_kernel(acl.ScatterKernel, variant=variant, dtypes=[dtype], attributes=MEAN, examples=15)
    # Long runs of elements and of blocks, and keys of two digits.
    for count, slots, block in ((3000, 2, ()), (300, 3, (37,)), (3000, 5000, ())):
        shapes = ((count, *block), dtype), ((count, 1), "int32"), ((slots, *block), dtype)
        config = acl.ScatterKernel.config_type(*(acl.TensorInfo(*s) for s in shapes), **MEAN)
        check_config(config, variant=variant)
