"""Gather and GatherND: rules, references, each variant forced, and the functions."""

import numpy as np
import pytest

import acl_py as acl
from acl_py import GatherKernel, GatherNDKernel, gather_nd, take
from acl_py.testing import assert_same_bits, check_config, check_kernel
from tests.support import rules_of


def info(*shape, dtype="int32"):
    return acl.TensorInfo(shape, dtype)


@pytest.mark.parametrize(
    ("rule", "infos", "attributes"),
    [
        ("gather.axis-range", (info(3, 4), info(2)), {"axis": 2}),
        ("gather.axis-range", (info(), info(2)), {}),
        ("gather.axis", (info(3, 4), info(2)), {"axis": None}),
        ("gather.index-dtype", (info(3, 4), info(2, dtype="bool")), {}),
        ("gather.dst-shape", (info(3, 4), info(2), info(3, 2)), {}),
        ("gather.dst-dtype", (info(3, 4), info(2), info(2, 4, dtype="int8")), {}),
        ("tensor.dst-size", (info(*[1] * 5), info(*[1] * 5)), {}),
        ("gather_nd.batch-range", (info(3, 4), info()), {}),
        ("gather_nd.batch-range", (info(3, 4), info(3, 1)), {"batch_dims": -1}),
        ("gather_nd.index-length", (info(3, 4), info(3, 2)), {"batch_dims": 1}),
        ("gather_nd.index-length", (info(3, 4), info(3, 0)), {}),
        ("gather_nd.batch-shape", (info(3, 4), info(1, 1)), {"batch_dims": 1}),
        ("gather_nd.index-dtype", (info(3, 4), info(1, dtype="float32")), {}),
        ("gather_nd.dst-shape", (info(3, 4), info(2, 1), info(2)), {}),
        ("gather_nd.dst-dtype", (info(3, 4), info(2, 2), info(2, dtype="int8")), {}),
        ("gather_nd.static-index-length", (info(3, 4), info(2, None)), {}),
    ],
)
def test_each_rule_can_be_the_only_violation(rule, infos, attributes):
    kind = GatherNDKernel if rule.startswith("gather_nd") else GatherKernel
    assert rules_of(kind.validate(*infos, **attributes)) == [rule]


def test_a_dynamic_index_length_is_decided_at_run_time():
    infos = info(3, 4), info(2, None), info(2, 4)
    assert not GatherNDKernel.validate(*infos).decided
    kernel = GatherNDKernel.configure(*infos)
    src, dst = np.arange(12, dtype="int32").reshape(3, 4), acl.Tensor.empty(info(2, 4))
    kernel.run_op(acl.Tensor.from_numpy(src), acl.Tensor.from_numpy(np.int32([[2], [0]])), dst)
    assert_same_bits(dst.numpy(), src[[2, 0]])
    with pytest.raises(acl.ValidationError) as refusal:
        kernel.run_op(acl.Tensor.from_numpy(src), acl.Tensor.empty(info(2, 2)), dst)
    assert rules_of(refusal) == ["gather_nd.dst-shape"]


@pytest.mark.parametrize("batch_dims", [0, 1, 2])
def test_the_reference_of_gather_nd_is_its_formula(batch_dims):
    random = np.random.default_rng(0)
    src, indices = random.random((2, 3, 3, 3, 2)), random.integers(-1, 4, (2, 3, 4, 2))
    result = GatherNDKernel.reference(src, indices, batch_dims=batch_dims)
    for p in np.ndindex(indices.shape[:-1]):
        limits = src.shape[batch_dims:][:2]
        inside = ((indices[p] >= 0) & (indices[p] < limits)).all()
        assert (result[p] == (src[(*p[:batch_dims], *indices[p])] if inside else 0)).all()


FORCED = [
    ("packs", "uint8", False),
    ("runs", "float32", False),
    pytest.param("runs", "int64", True, marks=pytest.mark.slow),
    ("general", "float32", False),
    ("general", "bool", True),
    pytest.param("general", "int64", True, marks=pytest.mark.slow),
]


def test_every_variant_is_forced():
    forced = {row[0] for row in FORCED if type(row) is tuple}
    assert forced == {variant.name for variant in GatherKernel.variants}


@pytest.mark.parametrize("kind", [GatherKernel, GatherNDKernel])
@pytest.mark.parametrize(("variant", "dtype", "wide"), FORCED)
def test_variant_equals_the_reference(kind, variant, dtype, wide):
    check_kernel(kind, variant=variant, dtypes=[dtype], wide=wide, examples=8)


def test_cores_share_a_dst_in_the_middle_of_a_row():
    for axis in (0, 1):
        config = GatherKernel.config_type(info(201, 203, dtype="float32"), info(205), axis=axis)
        check_config(config, variant="runs")


@pytest.mark.parametrize("axis", [None, 0, 1, -1])
@pytest.mark.parametrize("indices", [1, [], [[2, -1], [0, 0]]], ids=str)
def test_take_answers_as_numpy_does(axis, indices):
    array = np.arange(60, dtype="float32").reshape(3, 4, 5)
    tensor = acl.Tensor.from_numpy(array)
    for key in (np.s_[:], np.s_[::-1, 1:], np.s_[:, :, ::2]):
        expected = np.asarray(np.take(array[key], indices, axis))
        assert_same_bits(take(array[key], indices, axis), expected)
        assert_same_bits(take(tensor[key], indices, axis).numpy(), expected)


def test_take_flattens_a_view_from_its_own_start():
    tensor = acl.Tensor.from_numpy(np.arange(12, dtype="float32").reshape(3, 4))
    assert take(tensor[1:], [0, -1]).numpy().tolist() == [4, 11]


def test_out_may_be_an_input_and_keeps_its_values_if_an_index_is_stray():
    array = np.arange(12, dtype="float32").reshape(4, 3)
    tensor = acl.Tensor.from_numpy(array)
    assert take(tensor, [3, 2, 1, 0], 0, out=tensor) is tensor
    assert_same_bits(tensor.numpy(), array[::-1].copy())
    with pytest.raises(IndexError, match=r"indices\[2, 0\] is 4"):
        gather_nd(tensor, [[0], [1], [4], [0]], out=tensor)
    assert_same_bits(tensor.numpy(), array[::-1].copy())


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_a_run_of_neighbouring_picks_goes_on_past_a_stray_index(dtype):
    src = np.arange(1, 301, dtype="float32").reshape(3, 100)
    indices = np.array([*range(99, 62, -1), -1, 5, 100, np.iinfo(dtype).min, 7], dtype)
    kernel = GatherKernel.configure(info(3, 100, dtype="float32"), info(42, dtype=dtype), axis=1)
    dst = acl.Tensor.empty(kernel.config.dst)
    kernel.with_variant("runs").run_op(*map(acl.Tensor.from_numpy, (src, indices)), dst)
    assert_same_bits(dst.numpy(), GatherKernel.reference(src, indices, axis=1))
