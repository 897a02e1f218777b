"""MatMul, and through it optional inputs, aliases, constants and epilogues."""

import json

import numpy as np
import pytest

import acl_py as acl
from acl_py import Epilogue, MatMulKernel, Tensor
from acl_py import TensorInfo as Info
from acl_py.runtime.executable import Executable
from acl_py.testing import assert_same_bits
from tests.support import rules_of

RANDOM = np.random.default_rng(0)
TILED = ("small_tiles", "panels", "general")


def arrays(*shapes, dtype="float32"):
    return [(RANDOM.standard_normal(shape) * 9).astype("float32").astype(dtype) for shape in shapes]


def each_variant(*given, variants=("panels", "general"), **attributes):
    """What some variants give, in two windows."""
    tensors = [*map(Tensor.from_numpy, given), None][:3]
    kernel = MatMulKernel.configure(*(t if t is None else t.info for t in tensors), **attributes)
    for name in variants:
        dst = Tensor.from_numpy(np.full(kernel.config.dst.shape, 77, given[0].dtype))
        for window in kernel.window.split(2):
            kernel.with_variant(name).run_op(*tensors, dst, window=window)
        yield dst.numpy()


@pytest.mark.parametrize(
    "shapes",
    [
        [(9, 600), (600, 35), (35,)],
        [(2, 1, 3, 5), (4, 5, 17), (3, 1)],
        [(5,), (2, 5, 3), ()],
        [(2, 3, 5), (5,), (2, 3)],
        [(7,), (7,), ()],
        [(3, 0), (0, 4), (4,)],
    ],
)
def test_shapes_are_numpys_and_bits_are_the_references(shapes):
    lhs, rhs, bias = given = arrays(*shapes)
    expected = MatMulKernel.reference(*given)
    np.testing.assert_allclose(expected, lhs.astype("f8") @ rhs + bias, atol=0.01)
    for result in each_variant(*given):
        assert_same_bits(result, expected)


@pytest.mark.parametrize("dtype", ["float16", "float64", "int8"])
def test_other_dtypes(dtype):
    lhs, rhs = arrays((5, 300), (300, 18), dtype=dtype)
    expected = MatMulKernel.reference(lhs, rhs)
    np.testing.assert_allclose(expected, lhs @ rhs, rtol=1e-3 if dtype == "float16" else 1e-9)
    for result in each_variant(lhs, rhs):
        assert_same_bits(result, expected)


def test_terms_are_fused_and_added_in_blocks_of_256_before_the_bias():
    ones, terms = np.ones((1, 512), "float32"), np.ones((512, 4), "float32")
    terms[0] = 2**24  # adding 1 to that changes nothing, but the second block's sum does
    bias = np.float32([-(2**24)])
    near = np.float32([[-1, 1 + 2**-12]]), np.float32([[1] * 4, [1 + 2**-12] * 4])
    for given, value in (((ones, terms, bias), 256), (near, 2**-11 + 2**-24)):
        for result in (MatMulKernel.reference(*given), *each_variant(*given, variants=TILED)):
            assert result.tolist() == [[value] * 4]


def test_a_row_has_its_bits_alone_and_with_trailing_zero_terms():
    lhs, rhs = arrays((20, 300), (300, 20))
    whole = acl.matmul(lhs, rhs)
    assert_same_bits(acl.matmul(lhs[13], rhs), whole[13])
    assert_same_bits(acl.matmul(np.pad(lhs, [(0, 0), (0, 300)]), np.vstack([rhs, rhs])), whole)


@pytest.mark.parametrize(
    ("epilogue", "expected"),
    [
        (Epilogue("relu"), [0, 0, 3, np.nan]),
        (Epilogue("clip", -1, -0.0), [-1, -0.0, -0.0, np.nan]),
        (Epilogue("clip", -1, 0.0), [-1, 0.0, 0.0, np.nan]),
        (Epilogue("leaky_relu", 0.25), [-0.5, 0, 3, np.nan]),
    ],
)
def test_an_epilogue(epilogue, expected):
    given = np.float32([1]), np.float32([[-2, 0, 3, -np.nan]])
    assert_same_bits(acl.matmul(*given, epilogue=epilogue), np.float32(expected))
    assert_same_bits(MatMulKernel.reference(*given, epilogue=epilogue), np.float32(expected))


def test_a_configuration_without_bias_and_with_an_epilogue_has_a_json_form():
    infos = Info((None, 6), "F32"), Info((6, 5), "F32")
    config = MatMulKernel.validate(*infos, epilogue=Epilogue("clip", -np.inf, -0.0)).config
    document = json.loads(json.dumps(config.to_dict(), allow_nan=False))
    assert (
        acl.Config.from_dict(document)
        == config
        != config.replace(epilogue=Epilogue("clip", -np.inf))
    )
    assert config.resolved().dst == Info((None, 5), "F32")
    assert rules_of(config.replace(epilogue=Epilogue("rellu")).validate()) == ["matmul.epilogue"]


def test_an_absent_bias_is_none_or_left_out():
    lhs, rhs, dst = map(Tensor.from_numpy, arrays((2, 3), (3, 4), (2, 4)))
    kernel = MatMulKernel.configure(lhs.info, rhs.info)
    expected = kernel.reference(lhs.numpy(), rhs.numpy())
    for given, named in [((None, dst), {}), ((dst,), {}), ((), {"dst": dst})]:
        acl.full(dst.shape, 0, out=dst)
        kernel.run_op(lhs, rhs, *given, **named)
        assert_same_bits(dst.numpy(), expected)
    with pytest.raises(TypeError, match="lhs, rhs, dst"):
        kernel.run_op(lhs, rhs, dst[0], dst)


def test_dst_may_be_the_bias_and_overlap_nothing_else():
    given = arrays((4, 4), (4, 4), (4, 4))
    lhs, rhs, bias = map(Tensor.from_numpy, given)
    kernel = MatMulKernel.configure(lhs.info, rhs.info, bias.info)
    for tensors in ((lhs, rhs, bias, lhs), (lhs, rhs, bias, bias.transpose())):
        with pytest.raises(acl.ValidationError) as refusal:
            kernel.run_op(*tensors)
        assert rules_of(refusal) == ["run.overlap"]
    kernel.run_op(lhs, rhs, bias, bias)
    assert_same_bits(bias.numpy(), kernel.reference(*given))


def test_a_constant_is_packed_once_and_is_never_stale(monkeypatch):
    weights, other = map(Tensor.from_numpy, arrays((6, 20), (6, 20)))
    kernel = MatMulKernel.configure(
        Info((None, 6), "F32"), weights.info, constants={"rhs": weights}
    )
    kernel, runs, enqueue = kernel.with_variant("panels"), [], Executable.enqueue
    monkeypatch.setattr(Executable, "enqueue", lambda *a: runs.append(a[0]) or enqueue(*a))

    def launches(rows, rhs):
        lhs, dst = map(Tensor.from_numpy, arrays((rows, 6), (rows, 20)))
        runs.clear()
        kernel.run_op(lhs, rhs, dst)
        assert_same_bits(dst.numpy(), kernel.reference(lhs.numpy(), rhs.numpy()))
        return sum(len(executable._steps) for executable in runs)

    assert [launches(rows, weights) for rows in (3, 3, 11)] == [2, 1, 1]
    assert launches(150, other) == 2
    acl.copy(other, out=weights)
    assert launches(150, weights) == 2


def test_a_static_kernel_packs_at_configure():
    (weights,) = map(Tensor.from_numpy, arrays((6, 20)))
    infos = Info((3, 6), "F32"), weights.info
    kernel = MatMulKernel.configure(*infos, constants={"rhs": weights}).with_variant("panels")
    assert [launch.kernel for launch in kernel.explain().launches] == ["panels"]
    for constants, cause in (
        ({"lhs": weights}, "packs only"),
        ({"rhs": weights[1:]}, "not Tensor"),
    ):
        with pytest.raises(ValueError, match=cause):
            MatMulKernel.configure(*infos, constants=constants)


def test_quantised_sums_are_exact_at_the_extremes_of_each_dtype():
    lhs, rhs = np.full((2, 700), 255, "uint8"), np.full((700, 20), -128, "int8")
    zeros = {"lhs_zero": [[0], [254]], "rhs_zero": 127}
    assert acl.quantized_matmul(lhs, rhs, bias=5, **zeros).tolist() == [
        [5 - 700 * 255 * difference] * 20 for difference in (255, 1)
    ]


def test_requantising_rounds_to_even_and_saturates():
    lhs, rhs = np.int8([1]), np.int8([[1, 3, -1, 127, -128]])
    result = acl.quantized_matmul(lhs, rhs, scale=[0.5, 0.5, 0.5, 9, 9], dst_zero=np.uint8(3))
    assert_same_bits(result, np.uint8([3, 5, 3, 255, 0]))


@pytest.mark.slow
def test_tiles_pack_a_transposed_constant():
    random = np.random.default_rng(0)
    lhs, rhs = (random.standard_normal(shape, "float32") for shape in ((2, 65, 516), (68, 516)))
    tensors = acl.Tensor.from_numpy(lhs), acl.Tensor.from_numpy(rhs).transpose()
    kernel = acl.MatMulKernel.configure(*(t.info for t in tensors), constants={"rhs": tensors[1]})
    kernel.with_variant("tiles").run_op(*tensors, dst := acl.Tensor.empty(kernel.config.dst))
    assert dst.numpy().tobytes() == acl.MatMulKernel.reference(lhs, rhs.T).tobytes()
