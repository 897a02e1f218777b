"""From int64 to int32."""

import numpy as np
import pytest

from acl_py.onnx import check
from tests.onnx.fixing.support import assert_alike, fixed, ops
from tests.onnx.support import counting, model

TABLE = counting(20, 2)


def test_positions_and_arithmetic_on_them_need_no_stated_range():
    body = "a = ArgMax<axis = 1, keepdims = 0>(x) b = Mul(a, two) i = Add(b, one) y = Gather(w, i)"
    result, _ = fixed(made := model("float[3, 9] x", body, one=1, two=2, w=TABLE))
    assert (ops(result), bool(check(result, profile="acl"))) == ("ArgMax Cast Mul Add Gather", True)
    assert_alike(made, result)


def test_a_detour_through_int64_goes():
    made = model("int32[3] x", "i = Cast<to = 7>(x) y = Gather(w, i)", w=TABLE)
    assert ops(fixed(made)[0]) == "Gather"


@pytest.mark.parametrize(("most", "narrows"), [(46340, True), (46341, False)])
def test_a_product_is_narrowed_only_if_it_cannot_overflow(most, narrows):
    made = model("int64[2] x", "p = Mul(x, x) y = Cast<to = 1>(p)")
    result, said = fixed(made, x=(-most, most))
    assert (bool(check(result, profile="acl")), "for 'p'" not in said) == (narrows, narrows)
    assert_alike(made, result, x=[-most, most])


def test_a_range_may_be_stated_for_any_value():
    made = model("float[3] x", "i = Cast<to = 7>(x) y = Gather(w, i)", w=TABLE)
    assert "--range that fits it for 'i'" in fixed(made)[1]
    result, _ = fixed(made, i=(0, 19))
    assert (ops(result), bool(check(result, profile="acl"))) == ("Cast Gather", True)
    assert_alike(made, result, x=[0.5, 19, 7])


def test_outputs_and_what_onnx_wants_as_int64_stay_so():
    body = "a = Add(x, one) b = Mul(a, a) i = Sub(b, one) y = ScatterND(w, i, u)"
    made = model("int64[1, 1] x, float[1, 2] u", body, "y b", one=1, w=TABLE)
    result, said = fixed(made, x=(0, 3))
    assert ops(result) == "Cast Add Mul Cast Sub Cast ScatterND"
    assert "ONNX allows only int64 for 'indices'" in said
    assert_alike(made, result, x=[[3]])


@pytest.mark.parametrize(
    ("body", "reason"),
    [("y = Min(x, huge)", "a constant is too large"), ("y = Transpose(x)", "Nothing was changed")],
)
def test_nothing_is_narrowed_that_cannot_be_or_need_not_be(body, reason):
    result, said = fixed(model("int64[2, 3] x", body, huge=np.int64(2**31)), x=(0, 9))
    assert (len(result.graph.node), reason in said) == (1, True)


def test_a_branch_has_the_ranges_around_it():
    body = """y = If(c) <then_branch = a () => (float[3, 2] r) { r = Gather(w, i) },
        else_branch = b () => (float[3, 2] r) { j = Add(i, i) r = Gather(w, j) }>"""
    result, _ = fixed(made := model("int64[3] i, bool c", body, w=TABLE), i=(0, 9))
    branches = [ops(each.g) for each in result.graph.node[0].attribute]
    assert branches == ["Cast Gather", "Cast Add Gather"]
    assert_alike(made, result, i=[9, 0, 4], c=False)
