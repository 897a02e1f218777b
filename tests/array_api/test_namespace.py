"""The namespace has what the docs say, and computes as NumPy does. fuzz/ has every dtype."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.array_api import make_strategies_namespace

import acl_py as acl
from acl_py import array_api as xp
from tests.array_api import against_numpy

# The top-level names of the standard's 2024.12 edition, but for the complex dtypes.
STANDARD = """
__array_api_version__ __array_namespace_info__ abs acos acosh add all any arange argmax argmin
argsort asarray asin asinh astype atan atan2 atanh bitwise_and bitwise_invert bitwise_left_shift
bitwise_or bitwise_right_shift bitwise_xor bool broadcast_arrays broadcast_to can_cast ceil clip
concat conj copysign cos cosh count_nonzero cumulative_prod cumulative_sum diff divide e empty
empty_like equal exp expand_dims expm1 eye finfo flip float32 float64 floor floor_divide from_dlpack
full full_like greater greater_equal hypot iinfo imag inf int16 int32 int64 int8 isdtype isfinite
isinf isnan less less_equal linspace log log10 log1p log2 logaddexp logical_and logical_not
logical_or logical_xor matmul matrix_transpose max maximum mean meshgrid min minimum moveaxis
multiply nan negative newaxis nextafter nonzero not_equal ones ones_like permute_dims pi positive
pow prod real reciprocal remainder repeat reshape result_type roll round searchsorted sign signbit
sin sinh sort sqrt square squeeze stack std subtract sum take take_along_axis tan tanh tensordot
tile tril triu trunc uint16 uint32 uint64 uint8 unique_all unique_counts unique_inverse
unique_values unstack var vecdot where zeros zeros_like
"""
STRATEGIES = make_strategies_namespace(xp, api_version="2023.12")
X = np.float32([[3, 1, 2], [1, np.nan, np.nan]])


def test_the_docs_list_exactly_what_is_lacking():
    page = (Path(__file__).parents[2] / "docs/tensors.md").read_text()
    listed = re.findall(r"`(\w+)`", page.split("extensions, and")[1].split("\n\n")[0])
    assert listed == [name for name in STANDARD.split() if not hasattr(xp, name)]


def test_a_tensor_gives_the_namespace_of_a_known_edition():
    x = acl.asarray(X)
    assert x.__array_namespace__() is x.__array_namespace__(api_version="2023.12") is xp
    assert (xp.add, xp.pow, xp.softmax) == (acl.add, acl.power, acl.softmax)
    with pytest.raises(ValueError, match=r"2024\.12"):
        x.__array_namespace__(api_version="2020.10")


def test_dtypes_are_described_as_numpy_describes_them():
    x, info = acl.asarray(X), xp.__array_namespace_info__()
    assert (xp.finfo(x).bits, xp.iinfo(xp.int8).max, xp.can_cast(x, xp.int64)) == (32, 127, False)
    assert xp.result_type(x, xp.int32) == xp.float64
    assert info.dtypes(kind="real floating") == {"float32": xp.float32, "float64": xp.float64}
    assert info.default_device() is x.device
    assert xp.astype(x, xp.float32, copy=False) is x is xp.from_dlpack(x)


def _small(program, examples):
    @settings(max_examples=examples)
    @given(st.data())
    def run(data):
        against_numpy.check(data.draw, *program(data.draw, st.just(np.dtype("float32"))))

    run()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["indexing", "assignment", "rearrangements"])
def test_elements_move_as_in_numpy(name):
    _small(getattr(against_numpy, name), 40)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["operators", "products", "reductions", "computations", "creation"]
)
def test_results_have_numpy_s_bits(name):
    _small(getattr(against_numpy, name), 25)


@pytest.mark.slow
@pytest.mark.parametrize(
    "program",
    [
        lambda xp, x: (x[:1].var(axis=1, ddof=1), xp.std(x[0], correction=1, keepdims=True)),
        lambda xp, x: xp.unique_all(x[:, :2]),
        lambda xp, x: (
            *xp.unique_counts(x[0]),
            *xp.unique_inverse(x[0]),
            xp.unique_values(x[1, 1:]),
        ),
    ],
)
@settings(max_examples=2)
@given(data=st.data())
def test_spreads_and_sets(program, data):
    against_numpy.check(data.draw, program, X)


def test_running_totals_and_unstacking():
    first, _ = xp.unstack(acl.asarray(X))
    assert xp.cumulative_sum(first, include_initial=True).tolist() == [0, 3, 4, 6]


@settings(max_examples=5)
@given(STRATEGIES.arrays(xp.float32, (2, 3), elements={"allow_nan": False}))
def test_code_written_for_any_library_gets_tensors(x):
    assert (type(x), x.shape, x.dtype) == (acl.Tensor, (2, 3), xp.float32)
