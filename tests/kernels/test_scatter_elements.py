"""ScatterElements: rules, reference, each variant forced, and the functions."""

import numpy as np
import pytest

import acl_py as acl
from acl_py import put_along_axis, scatter_elements
from acl_py.kernels.scatter_elements import ScatterElementsKernel
from acl_py.testing import assert_same_bits, check_config, check_kernel
from tests.support import rules_of


def info(*shape, dtype="int32", **arrangement):
    return acl.TensorInfo(shape, dtype, **arrangement)


FLAGS = info(2, dtype="bool")


@pytest.mark.parametrize(
    ("rule", "infos", "attributes"),
    [
        ("axis-range", (info(2), info(2), info(3)), {"axis": 1}),
        ("indices-rank", (info(2), info(2), info(3, 2)), {}),
        ("indices-shape", (info(9, 3), info(9, 3), info(None, 2)), {}),
        ("updates-shape", (info(2, 1), info(2, 2), info(3, 2)), {}),
        ("updates-dtype", (info(2, dtype="int8"), info(2), info(3)), {}),
        ("index-dtype", (info(2), info(2, dtype="float32"), info(3)), {}),
        ("bool-sub", (FLAGS, info(2), FLAGS), {"reduction": "sub"}),
        ("bool-mean", (FLAGS, info(2), FLAGS), {"reduction": "mean"}),
    ],
)
def test_each_rule_can_be_the_only_violation(rule, infos, attributes):
    status = ScatterElementsKernel.validate(*infos, **attributes)
    assert rules_of(status) == [f"scatter_elements.{rule}"]


def test_the_rules_agree_with_the_reference():
    check_kernel(ScatterElementsKernel, examples=0, near_misses=100)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_the_reference_is_a_loop_over_the_indices(axis):
    random = np.random.default_rng(0)
    dst, updates = random.random((4, 3, 5)), random.random((3, 3, 4))
    indices, expected = random.integers(-1, 6, updates.shape), dst.copy()
    for position in np.ndindex(updates.shape):
        place = list(position)
        place[axis] = indices[position]
        if 0 <= place[axis] < dst.shape[axis]:
            expected[tuple(place)] += updates[position]
    result = ScatterElementsKernel.reference(updates, indices, dst, axis=axis, reduction="add")
    assert_same_bits(result, expected)


# Scatter's variants use the programs that Scatter's own tests compile.
FORCED = [
    ("tiles", "float32", "add", False),
    pytest.param("tiles", "float16", "update", True, marks=pytest.mark.slow),
    ("few", "float32", "add", False),
    pytest.param("few", "int16", "mean", True, marks=pytest.mark.slow),
    ("lines", "float32", "add", False),
    ("private", "int32", "add", False),
    ("binned", "float32", "max", False),
    ("atomic", "int32", "add", False),
    ("hot_slot", "float32", "add", False),
    ("winner", "float32", "update", False),
    ("sort", "float32", "mean", False),
    ("sort_bins", "float32", "mean", False),
    ("points", "float32", "add", False),
    ("owner", "float32", "add", False),
    ("general", "float32", "mean", False),
    pytest.param("sort", "int64", "update", True, marks=pytest.mark.slow),
]


def test_every_variant_is_forced():
    forced = {row[0] for row in FORCED if type(row) is tuple}
    assert forced == {each.name for each in ScatterElementsKernel.variants}


@pytest.mark.parametrize(("variant", "dtype", "reduction", "wide"), FORCED)
def test_variant_equals_the_reference(variant, dtype, reduction, wide):
    check_kernel(
        ScatterElementsKernel,
        variant=variant,
        dtypes=[dtype],
        attributes={"reduction": reduction},
        wide=wide,
        examples=20 if variant in ("few", "tiles", "lines") else 6,
    )


PADDED = {"padding": [(0, 1)] * 8}


@pytest.mark.parametrize(
    ("variant", "indices", "dst", "axis"),
    [
        ("tiles", info(3, 2500), (4, 7), 1),  # contended, over several batches
        ("tiles", info(5, 1500), (5, 2000), 1),
        ("tiles", info(2, 70, 45), (2, 90, 50), 1),  # across, with a last tile that is not full
        ("few", info(3, 32), (3, 5), 1),
        ("lines", info(300, 70), (301, 9), 1),  # on several cores
        ("owner", info(3, 40, 5, strides=(0, 1, 0)), (4, 9, 5), 1),  # Scatter's own indices
        ("owner", info(*[2] * 8, **PADDED), (3,) * 8, 4),  # no axes merge
        ("points", info(40_000, 2), (9, 3), 0),
    ],
    ids=str,
)
def test_large_and_odd_cases(variant, indices, dst, axis):
    updates = info(*indices.shape, dtype="float32")
    config = ScatterElementsKernel.config_type(
        updates, indices, info(*dst, dtype="float32"), axis=axis, reduction="add"
    )
    for seed in range(3):
        check_config(config, variant=variant, seed=seed)


def test_a_size_of_1_reaches_the_first_place_in_onnx_and_every_place_in_numpy():
    data, indices = np.zeros((2, 3), "float32"), np.array([[-1, 0]])
    assert scatter_elements(data, indices, [5, 6], 1).tolist() == [[6, 0, 5], [0, 0, 0]]
    result = put_along_axis(data, indices, [5, 6], 1)
    assert not data.any()
    np.put_along_axis(data, indices, [5, 6], 1)
    assert_same_bits(result, data)
    with pytest.raises(ValueError, match="do not broadcast"):
        put_along_axis(np.zeros((3, 3)), [[0], [0]], 1, 1)
    with pytest.raises(acl.ValidationError, match="axis-range"):
        put_along_axis(data, indices, 1, 2)


def test_out_may_be_data_and_updates_and_keeps_its_values_if_an_index_is_stray():
    tensor = acl.Tensor.from_numpy(np.float32([[1, 2, 3], [4, 5, 6]]))
    assert put_along_axis(tensor, [[2, 0, 1]], tensor, 1, out=tensor) is tensor
    assert tensor.numpy().tolist() == [[2, 3, 1], [5, 6, 4]]
    with pytest.raises(IndexError, match=r"indices\[0, 1\] is 3"):
        scatter_elements(tensor, [[0, 3]], 9, 1, out=tensor)
    assert tensor.numpy().tolist() == [[2, 3, 1], [5, 6, 4]]


@pytest.mark.parametrize("dtype", ["int32", "int64", "int8"])
def test_neighbouring_lines_go_through_the_axis_in_strips(dtype):
    updates, indices = info(3, 40, 601, dtype="float32"), info(3, 40, 601, dtype=dtype, offset=1)
    dst = info(3, 9, 603, dtype="float32", padding=((0, 0), (0, 0), (1, 2)))
    config = ScatterElementsKernel.config_type(updates, indices, dst, axis=1, reduction="add")
    check_config(config, variant="lines")
    kernel = ScatterElementsKernel.from_config(config).with_variant("lines")
    assert [launch.kernel for launch in kernel.explain().launches] == ["apply_strips"]
