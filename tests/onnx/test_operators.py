"""What ONNX's node tests leave out: older versions, corners and random numbers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import acl_py as acl
from acl_py.onnx import Session, backend
from tests.onnx.support import assert_agrees, assert_same, counting, model

X = np.random.default_rng(0).standard_normal((2, 4, 10, 6), "float32")
f32 = np.float32
LEGACY = 'coordinate_transformation_mode = "tf_half_pixel_for_nn"'
SCALED = {"none": f32([]), "s": f32([1, 1, 0.5, 4])}


def folded(body, outputs="y", opset=18, **constants):
    return backend.run_model(model("", body, outputs, opset, **constants), [])


@pytest.mark.parametrize(
    ("opset", "body", "constants"),
    [
        (7, "y = Slice<starts = [1, -4], ends = [3, 99], axes = [1, 3]>(x)", {}),
        (7, "y, i = TopK<k = 2>(x)", {}),
        (7, "y = Clip<min = -0.5>(x)", {}),
        (7, "y = Pad<pads = [0, 0, 1, 2, 0, 1, 0, 0], value = 1.5>(x)", {}),
        (7, "a, y = Split<axis = 1, split = [1, 3]>(x)", {}),
        (7, "y = Upsample<scales = [1.0, 1.0, 2.0, 1.5]>(x)", {}),
        (7, "y = LogSoftmax<axis = 2>(x)", {}),
        (7, "y = BatchNormalization<spatial = 0>(x, s, s, s, s)", {"s": abs(X[0])}),
        (9, 'y = Upsample<mode = "linear">(x, s)', {"s": f32([1, 1, 2, 3])}),
        (10, "y = Resize(x, s)", {"s": f32([1, 1, 0.6, 2])}),
        (13, 'y = Resize<mode = "linear">(x, , s)', {"s": f32([1, 1, 0.7, 1])}),
        (18, "y = GroupNormalization<num_groups = 2>(x, s, s)", {"s": f32([2, -3])}),
        (
            18,
            "y = ConvTranspose<strides = [2, 2], output_shape = [20, 12]>(x, w)",
            {"w": X[:, :, :3, :3].swapaxes(0, 1)},
        ),
        (18, "z = Mul(x, s) y = LpNormalization(z)", {"s": f32([[0], [1]] * 5)}),
        (18, "z = Mul(x, s) y = LpNormalization(z)", {"s": f32(1e-24)}),
        (18, "y = Pow(b, e)", {"b": f32([-1, 1]), "e": [[2**24 + 1], [2**24 + 2], [3]]}),
        (18, "z = Div(x, n) c = Clip(z, n) y = Sub(c, c)", {"n": f32(0)}),
        *(
            (11, f"y = Resize<{LEGACY}, nearest_mode = {mode}>(x, none, s)", SCALED)
            for mode in ('"floor"', '"round_prefer_floor"')
        ),
        (18, "y = Pad(x, p, v)", {"p": [0, 0, 1, 0, 0, 0, 0, 1], "v": f32([3])}),
    ],
)
def test_a_version_or_corner(opset, body, constants):
    if "GroupNorm" in body:  # ONNX Runtime no longer has this version
        newer = {"s": constants["s"].repeat(2)}
        assert_same(folded(body, x=X, **constants), folded(body, opset=21, x=X, **newer))
    else:
        assert_agrees(model("", body, opset=opset, x=X, **constants), {})


@given(st.data())
def test_einsum_is_numpys(data):
    sizes = {"a": 2, "b": 3, "c": 1, "D": 2}
    terms = data.draw(st.lists(st.text("abcD", max_size=3), min_size=1, max_size=3))
    batches = [data.draw(st.sampled_from(((), (), (1,), (2,), (3, 2)))) for _ in terms]
    arrays = [
        counting(*batch, *map(sizes.get, term), dtype="int64") - 3
        for batch, term in zip(batches, terms, strict=True)
    ]
    letters = data.draw(st.permutations(sorted(set("".join(terms)))))
    result = data.draw(st.sampled_from(("", *(f"->{''.join(letters[:n])}..." for n in (0, 1, 3)))))
    equation = ",".join(f"...{term}" for term in terms) + result
    given = {f"x{at}": array for at, array in enumerate(arrays)}
    body = f'y = Einsum<equation = "{equation}">({", ".join(given)})'
    assert_same(folded(body, **given), [np.einsum(equation, *arrays)])


@pytest.mark.parametrize(("opset", "hot"), [(9, 0), (11, 1)])
def test_one_hot_counts_from_the_end_only_in_later_versions(opset, hot):
    (y,) = folded("y = OneHot(i, n, v)", opset=opset, i=[-1], n=3, v=[0, 1])
    assert y.tolist() == [[0, 0, hot]]


def test_a_whole_power_of_an_integer_is_exact():
    base, exponent = np.arange(-9, 10)[:, None], counting(12)
    assert_same(folded("y = Pow(b, e)", b=base, e=exponent), [base ** exponent.astype("int64")])


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_a_square_is_the_same_whether_or_not_the_exponent_is_constant(dtype):
    x = np.random.default_rng(0).integers(0, 256, 2**20, "uint8").view(dtype)
    power = acl.ArithmeticKernel.reference(x, np.array(2, dtype), operation="power")
    assert folded("y = Pow(x, e)", x=x, e=np.array(2, dtype))[0].tobytes() == power.tobytes()


@pytest.mark.slow
@pytest.mark.parametrize("code", [1, 10, 11])
@pytest.mark.parametrize(
    ("op", "numbers", "quartiles"),
    [
        ("RandomNormal", "mean = 1.0, scale = 2.0", [-0.349, 1, 2.349]),
        ("RandomUniform", "low = -1.0, high = 3.0", [0, 1, 2]),
    ],
)
def test_random_numbers_follow_their_law_seed_and_name(op, numbers, quartiles, code):
    def draws(size, seed=0, name="y"):
        body = f"{name} = {op}<shape = [{size}], dtype = {code}, {numbers}>()"
        return Session(model("", body, name).SerializeToString(), seed=seed).run(None, {})[0]

    many = draws(10**5)
    np.testing.assert_allclose(
        np.quantile(many.astype(float), [0.25, 0.5, 0.75]), quartiles, atol=0.03
    )
    assert_same([draws(9)], [many[:9]])  # the first on the host, and the second on the device
    assert not (draws(9, seed=2**40) == many[:9]).any()
    assert not (draws(9, name="z") == many[:9]).any()
