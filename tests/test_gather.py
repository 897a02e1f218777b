"""Gather and GatherND: rules, references, each variant forced, and the functions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import acl_py as acl
from acl_py.dtypes import INTEGERS
from acl_py.functions.gathering import gather_nd, take
from acl_py.kernels.cases import likely_indices
from acl_py.kernels.gather import GatherKernel, GatherNDKernel
from tests.support import Guarded, arranged, assert_same_bits, hostile, rules_of, run_forced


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
        ("gather_nd.dst-rank", (info(3, 4), info(2, None)), {}),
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


@st.composite
def gathers(draw, dtype, packs):
    """A kernel class, the three shapes, and the attributes that say which axes are indexed."""
    sizes = st.lists(st.sampled_from([1, 2, 3, 3, 5, 17, *[0] * (not packs)]), max_size=2)
    before, picks = draw(sizes), draw(sizes | st.just([300]))
    block = draw(st.sampled_from([[32], [2, 48]] if packs else [[], [], [3], [2, 16], [37]]))
    indexed = draw(st.lists(st.sampled_from([1, 2, 3, 4, 7, 0]), min_size=1, max_size=3))
    src, dst = [*before, *indexed, *block], [*before, *picks, *block]
    if len(indexed) == 1 and draw(st.booleans()):
        kind, attributes = GatherKernel, {"axis": len(before) - draw(st.booleans()) * len(src)}
    else:
        kind, attributes = GatherNDKernel, {"batch_dims": len(before)}
        picks = [*before, *picks, len(indexed)]
    infos = [
        acl.TensorInfo(src, dtype) if packs else draw(arranged(src, dtype, broadcast=True)),
        draw(arranged(picks, draw(st.sampled_from(INTEGERS)), broadcast=True)),
        acl.TensorInfo(dst, dtype, offset=16) if packs else draw(arranged(dst, dtype)),
    ]
    return kind, infos, attributes, np.squeeze(indexed)


FORCED = [
    ("packs", "uint8", False),
    ("packs", "float64", True),
    ("runs", "float32", False),
    ("runs", "float16", True),
    ("general", "float32", False),
    ("general", "bool", False),
    ("general", "int64", True),
]


def test_every_variant_is_forced():
    assert {name for name, *_ in FORCED} == {variant.name for variant in GatherKernel.variants}


@pytest.mark.parametrize(("variant", "dtype", "wide"), FORCED)
@settings(max_examples=settings().max_examples // 2)
@given(data=st.data(), seed=st.integers(0, 2**32))
def test_variant_equals_the_reference(variant, dtype, wide, data, seed):
    kind, infos, attributes, sizes = data.draw(gathers(dtype, variant == "packs"))
    attributes["bounds"] = data.draw(st.sampled_from(["skip", "clip", "raise"]))
    attributes["wrap_negative"] = data.draw(st.booleans())
    random = np.random.default_rng(seed)
    values, picks = (hostile(random, each.shape, each.dtype) for each in infos[:2])
    src, indices = (
        Guarded(infos[0], values),
        Guarded(infos[1], likely_indices(picks, sizes, random)),
    )
    dst = Guarded(infos[2])
    kernel, tensors = kind.configure(*infos, **attributes), (src.tensor, indices.tensor, dst.tensor)
    try:
        expected = kind.reference(src.values, indices.values, **attributes)
    except IndexError:
        with pytest.raises(IndexError):
            run_forced(kernel, variant, tensors, wide=wide)
        dst.assert_unchanged()
    else:
        run_forced(kernel, variant, tensors, parts=data.draw(st.sampled_from([1, 3])), wide=wide)
        dst.assert_holds(expected)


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
