"""Each range is as expected, and holds what ONNX Runtime gives for every pair of inputs."""

import numpy as np
import pytest

from tests.onnx.fixing.support import begun
from tests.onnx.support import model, onnx_runtime

A, B = np.meshgrid(np.arange(-7, 5), np.arange(2, 4))
ANY = (-(2**63), 2**63 - 1)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("y = Add(a, b)", (-5, 7)),
        ("y = Sub(a, b)", (-10, 2)),
        ("y = Mul(a, a)", (-28, 49)),
        ("y = Div(a, b)", (-3, 2)),
        ("t = Mul(a, two) odd = Add(t, one) y = Div(b, odd)", (-3, 3)),
        ("y = Mod(a, b)", (0, 2)),
        ("n = Neg(b) y = Mod(a, n)", (-2, 0)),
        ("y = Mod<fmod = 1>(a, b)", (-2, 2)),
        ("y = Abs(a)", (0, 7)),
        ("y = Sign(a)", (-1, 1)),
        ("y = Min(a, b)", (-7, 3)),
        ("y = Max(a, b)", (2, 4)),
        ("y = Clip(a, one)", (1, 4)),
        ('y = Clip(a, "", one)', (-7, 1)),
        ("y = Clip(a, two, one)", (1, 1)),
        ("c = Less(a, b) y = Cast<to = 7>(c)", (0, 1)),
        ("c = Less(a, b) y = Where(c, b, one)", (1, 3)),
        ("y = Concat<axis = 0>(b, a)", (-7, 4)),
        ("y = Gather<axis = 1>(b, a)", (2, 3)),
        ("y = Pad(b, pads)", (0, 3)),
        ("y = Pad(b, pads, huge)", (2, 2**62)),
        ("y = ScatterElements<axis = 1>(b, b, a)", (-7, 4)),
        ('y = ScatterElements<axis = 1, reduction = "add">(b, b, a)', ANY),
        ("y = ReduceSum(b)", (0, 72)),
        ("y = ReduceSum(a, first)", (-14, 8)),
        ("y = CumSum(b, one)", (0, 36)),
        ("y = ReduceMin(a)", (-7, 4)),
        ("y = ArgMax<axis = 1>(a)", (0, 11)),
        ("v, y = TopK(a, three)", (0, 11)),
        ("y, i = TopK(a, three)", (-7, 4)),
        ("y = NonZero(a)", (0, 12)),
        ("n = ReduceMax<keepdims = 0>(a) y = Range(one, n, one)", (-7, 4)),
        ("n = NonZero(a) s = Shape(n) y = ConstantOfShape<value = int64[1] {5}>(s)", (5, 5)),
        ("y = Mul(a, huge)", ANY),
        ("u = Cast<to = 2>(a) y = Cast<to = 7>(u)", (0, 255)),
        ("f = Cast<to = 1>(a) y = Cast<to = 7>(f)", ANY),
    ],
)
def test_a_range_is_sound(body, expected):
    numbers = {"one": 1, "two": 2, "huge": 2**62, "first": [0], "three": [3], "pads": [0, 1, 0, 0]}
    made = model("int64[2, 12] a, int64[2, 12] b", body, **numbers)
    low, high, _ = begun(made, a=(-7, 4), b=(2, 3)).scope.ranges["y"]
    (y,) = onnx_runtime(made, {"a": A, "b": B})
    assert (low, high) == expected
    assert low <= y.min() <= y.max() <= high


def test_the_greatest_of_what_may_be_empty_has_no_range():
    made = model("int64[n] a", "y = ReduceMax(a)")
    assert begun(made, a=(0, 1)).scope.ranges["y"][:2] == ANY
