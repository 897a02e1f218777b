"""ArgMinMax and TopK: rules, references, each variant forced, and the functions."""

import numpy as np
import pytest

import acl_py as acl
from acl_py import argmax, argmin, top_k
from acl_py.dtypes import ALL
from acl_py.kernels.arg_min_max import ArgMinMaxKernel
from acl_py.kernels.top_k import TopKKernel
from acl_py.testing import assert_same_bits, check_config, check_kernel, hostile
from tests.support import rules_of

NAN = float("nan")


def info(*shape, dtype="int64"):
    return acl.TensorInfo(shape, dtype)


@pytest.mark.parametrize(
    ("rule", "infos", "attributes"),
    [
        ("arg_min_max.axis-range", (info(3, 4),), {"axis": -3}),
        ("arg_min_max.operation", (info(3, 4),), {"operation": "mean"}),
        ("arg_min_max.empty-axis", (info(0, 4),), {}),
        ("arg_min_max.dst-shape", (info(3, 4), info(4)), {"keepdims": True}),
        ("arg_min_max.dst-dtype", (info(3, 4), info(4, dtype="int32")), {}),
        ("top_k.axis-range", (info(),), {"k": 1}),
        ("top_k.k", (info(3, 4),), {"k": 1.0}),
        ("top_k.k-range", (info(3, 4),), {"k": 5}),
        ("top_k.k-range", (info(3, None),), {"k": -1}),
        ("top_k.dst-shape", (info(3, 4), info(2, 4)), {"k": 2}),
        ("top_k.dst-dtype", (info(3, 4), info(3, 2, dtype="uint64")), {"k": 2}),
    ],
)
def test_each_rule_can_be_the_only_violation(rule, infos, attributes):
    kind = TopKKernel if rule.startswith("top_k") else ArgMinMaxKernel
    assert rules_of(kind.validate(*infos, **attributes)) == [rule]


def with_ties(random, shape, dtype):
    values = hostile(random, shape, dtype)
    if values.size and random.random() < 0.5:
        return random.choice(random.choice(values.reshape(-1), 5), shape)
    return values


@pytest.mark.parametrize("dtype", ALL, ids=str)
def test_the_references_follow_the_stated_order(dtype):
    random = np.random.default_rng(0)
    for _ in range(10):
        row = with_ties(random, (20,), dtype)
        keys = [(x != x, 0 if x != x else x) for x in row.tolist()]
        for largest in (False, True):
            order = sorted(range(20), key=keys.__getitem__, reverse=largest)  # stable either way
            assert TopKKernel.reference(row, k=20, largest=largest).tolist() == order
            nans = [at for at in range(20) if keys[at][0]]
            ties = nans or [at for at in range(20) if keys[at] == keys[order[0]]]
            for last in (False, True):
                attributes = {"operation": "max" if largest else "min", "select_last_index": last}
                assert ArgMinMaxKernel.reference(row, **attributes) == ties[-last]


FORCED = [
    (ArgMinMaxKernel, "scan", "float32", False),
    (ArgMinMaxKernel, "general", "float32", False),
    (ArgMinMaxKernel, "general", "bool", True),
    (TopKKernel, "groups", "float32", False),
    (TopKKernel, "general", "float32", False),
    (TopKKernel, "general", "uint64", True),
]
THE_REST = [
    pytest.param(*row, marks=pytest.mark.slow)
    for row in (
        (ArgMinMaxKernel, "scan", "int8", True),
        (TopKKernel, "groups", "int64", True),
        *((TopKKernel, "groups", name, False) for name in ("float16", "float64", "uint8", "int16")),
    )
]


def test_every_variant_is_forced():
    kinds = (ArgMinMaxKernel, TopKKernel)
    assert {row[:2] for row in FORCED} == {(k, each.name) for k in kinds for each in k.variants}


@pytest.mark.parametrize(("kind", "variant", "dtype", "wide"), FORCED + THE_REST)
def test_variant_equals_the_reference(kind, variant, dtype, wide):
    check_kernel(kind, variant=variant, dtypes=[dtype], wide=wide, examples=20)


@pytest.mark.parametrize("variant", ["groups", "general"])
@pytest.mark.parametrize(
    ("shape", "axis", "k"),
    [
        ((70_001,), 0, 1),
        ((70_001,), 0, 200),  # groups, and then runs that are sorted again
        ((2, 40_001), 1, 700),  # groups, and then runs that are merged
        ((9_001,), 0, 9_001),
        ((300, 61), 1, 2),  # rows that begin anywhere in a chunk
        ((301, 7), 0, 3),
    ],
)
def test_top_k_in_several_passes(variant, shape, axis, k):
    for seed in range(3):
        src = info(*shape, dtype="float32")
        config = TopKKernel.config_type(src, k=k, axis=axis, largest=seed != 1)
        check_config(config, variant=variant, seed=seed)


@pytest.mark.parametrize("variant", ["scan", "general"])
@pytest.mark.parametrize(
    ("shape", "axis"), [((70_001,), 0), ((20_001, 3), 0), ((70, 600), 0), ((70, 601), 1)]
)
def test_arg_min_max_in_several_parts(variant, shape, axis):
    for seed in range(4):
        src = info(*shape, dtype="float32")
        config = ArgMinMaxKernel.config_type(src, axis=axis, select_last_index=seed % 2 == 1)
        check_config(config, variant=variant, seed=seed)


def test_nan_and_zeros():
    row = np.float32([-0.0, NAN, 0.0, -NAN, -1, np.inf])
    assert (argmax(row), argmin(row), argmin(row, select_last_index=True)) == (1, 1, 3)
    assert top_k(row, 6, largest=False)[1].tolist() == [4, 0, 2, 5, 1, 3]
    values, positions = top_k(row, 5)
    assert positions.tolist() == [1, 3, 5, 0, 2]
    assert_same_bits(values, row[positions])


@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [None, 0, -1])
def test_argmax_and_argmin_answer_as_numpy_does(axis, keepdims):
    array = np.random.default_rng(0).integers(9, size=(3, 4, 5)).astype("float32")
    view = acl.Tensor.from_numpy(array)[1:, ::-1]
    for ours, theirs in ((argmax, np.argmax), (argmin, np.argmin)):
        expected = np.asarray(theirs(array[1:, ::-1], axis, keepdims=keepdims))
        assert_same_bits(ours(view, axis, keepdims=keepdims).numpy(), expected)
        assert_same_bits(ours(array[1:, ::-1], axis, keepdims=keepdims), expected)
    assert_same_bits(argmax(np.float32(3), keepdims=keepdims), np.zeros((), "int64"))


def test_top_k_writes_out_even_over_src_and_not_at_all_if_it_is_refused():
    array = np.float32([[1, 3, 2], [6, 4, 5]])
    tensor, positions = acl.Tensor.from_numpy(array), np.zeros((2, 3), "int64")
    with pytest.raises(ValueError, match="out is int32"):
        top_k(tensor, 3, out=(tensor, positions.astype("int32")))
    with pytest.raises(TypeError, match="pair"):
        top_k(tensor, 3, out=tensor)
    with pytest.raises(ValueError, match="share memory"):
        top_k(array, 3, out=(positions.view("float32")[:, :3], positions))
    assert_same_bits(tensor.numpy(), array)
    assert top_k(tensor, 3, out=(tensor, positions))[0] is tensor
    assert tensor.numpy().tolist() == [[3, 2, 1], [6, 5, 4]]
    assert positions.tolist() == [[1, 2, 0], [0, 2, 1]]


def test_values_and_positions_come_from_one_kernel_and_share_no_memory():
    values = np.float32([[1, -0.0, np.nan, 0], [4, 3, 4, 9]])
    src = acl.Tensor.from_numpy(values)
    kernel = acl.TopKValuesKernel.configure(src.info, k=3)
    best, positions = map(acl.Tensor.empty, (kernel.config.values, kernel.config.positions))
    for window in kernel.window.split(2):
        kernel.run_op(src, values=best, positions=positions, window=window)
    assert positions.numpy().tolist() == [[2, 0, 1], [3, 0, 2]]
    assert best.numpy().tobytes() == np.float32([[np.nan, 1, -0.0], [9, 4, 4]]).tobytes()
    whole = acl.Tensor.from_numpy(np.zeros((2, 4), "int64"))
    with pytest.raises(acl.ValidationError) as refusal:
        acl.TopKValuesKernel.configure(whole.info, k=2).run_op(
            acl.copy(whole), whole[:, :2], whole[:, 1:3]
        )
    assert rules_of(refusal) == ["run.overlap"]
    with pytest.raises(acl.ValidationError) as refusal:
        top_k(values, "3")
    assert rules_of(refusal) == ["top_k.k"]
