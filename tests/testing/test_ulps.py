"""A custom kernel may declare a bound in ulps, and ours never do."""

import attrs
import numpy as np
import pytest

import acl_py as acl
from acl_py.testing import Case, Failure, check_case
from acl_py.testing.bitwise import ulps_apart
from fuzz.operators import OPERATORS


def test_the_distance_counts_floats_across_zero():
    tiny = np.finfo("float16").smallest_subnormal
    first, second = np.float16([[1, -tiny, -0.0, 65504, np.nan], [1.001, tiny, 0, np.inf, 1]])
    assert ulps_apart(first, second).tolist() == [1, 2, 0, 1, np.inf]


@pytest.mark.parametrize(("ulps", "passes"), [(0, False), (1, False), (2, True)])
def test_a_declared_bound_is_held(ulps, passes):
    class Rough(acl.CopyKernel):
        cases = attrs.evolve(acl.CopyKernel.cases, ulps=ulps)

        @staticmethod
        def reference(src, dst):
            return (src.view("int32") + 2).view("float32")

    values = np.float32([1, -3])
    info = acl.TensorInfo.of(values)
    case = Case(Rough.config_type(info, info), {"src": values, "dst": 0 * values})
    if passes:
        assert check_case(case, kernel=Rough).outcomes["ran"] == 1
    else:
        with pytest.raises(Failure, match="equals-reference"):
            check_case(case, kernel=Rough)


def test_our_kernels_declare_none():
    assert {kernel.cases.ulps for kernel in OPERATORS.values()} == {0}
