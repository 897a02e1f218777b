"""Sort: its order, each variant on long rows, and sort and argsort."""

import attrs
import numpy as np
import pytest

import acl_py as acl
from acl_py import SortKernel, Tensor
from acl_py import TensorInfo as Info
from acl_py.dtypes import ALL
from acl_py.kernels.common import radix_sort
from acl_py.kernels.core import selector
from acl_py.kernels.core.job import Job
from acl_py.testing import assert_same_bits, check_config, hostile
from acl_py.testing.signature import capable
from tests.support import rules_of

RANDOM = np.random.default_rng(0)
slow = pytest.mark.slow


@pytest.mark.parametrize("dtype", ALL, ids=str)
def test_the_reference_is_pythons_stable_sort_with_nan_largest(dtype):
    for _ in range(10):
        row = hostile(RANDOM, (40,), dtype)
        keys = [(x != x, 0 if x != x else x) for x in row.tolist()]
        for descending in (False, True):
            values, positions = SortKernel.reference(row, descending=descending)
            assert positions.tolist() == sorted(range(40), key=keys.__getitem__, reverse=descending)
            assert_same_bits(values, row[positions])


@pytest.mark.parametrize(
    ("variant", "dtype"),
    [
        ("cores", "float32"),
        pytest.param("tiles", "float32", marks=slow),
        pytest.param("radix", "int64", marks=slow),
        pytest.param("radix", "float32", marks=slow),
    ],
)
def test_rows_of_several_runs(variant, dtype, monkeypatch):
    monkeypatch.setattr(radix_sort, "_FEW_GROUPS", 2)  # so that the longest row's are scanned
    shapes = [((70_001,), 0), ((3, 20_001), 1), ((5000, 3), 0), ((9, 1024), 1), ((40, 5), 1)]
    for seed, (shape, axis) in enumerate(shapes):
        config = SortKernel.config_type(Info(shape, dtype), axis=axis, descending=seed % 2 == 1)
        check_config(config, variant=variant, seed=seed)


@pytest.mark.parametrize(
    ("shape", "variant"), [((2**24,), "radix"), ((16384, 1024), "tiles"), ((5000,), "tiles")]
)
def test_a_gpu_takes_tiles_for_short_rows_and_radix_for_long_ones(shape, variant):
    gpu = attrs.evolve(acl.Device.default().info, kind="gpu", compute_units=132)
    job = Job(SortKernel.config_type(Info(shape, "F32")).resolved(), gpu, False, 256)
    assert selector.preference(selector.weigh(SortKernel.variants, job))[0].variant.name == variant


@pytest.mark.parametrize(
    ("rule", "outputs", "attributes"),
    [
        ("sort.axis-range", [], {"axis": 1}),
        ("sort.descending", [], {"descending": "yes"}),
        ("sort.values-shape", [Info((4,), "F32")], {}),
        ("sort.values-dtype", [Info((3,), "F64")], {}),
        ("sort.positions-shape", [None, Info((3, 1), "S64")], {}),
        ("sort.positions-dtype", [None, Info((3,), "S32")], {}),
    ],
)
def test_each_rule_can_be_the_only_violation_and_has_a_repair(rule, outputs, attributes):
    status = SortKernel.validate(Info((3,), "F32"), *outputs, **attributes)
    assert rules_of(status) == [rule]
    assert status.suggest()


def test_nan_and_zeros_keep_their_bits_and_their_order_as_in_top_k():
    row = np.float32([-0.0, np.nan, 0.0, -np.nan, -1, np.inf, -0.0])
    for descending, order in ((False, [4, 0, 2, 6, 5, 1, 3]), (True, [1, 3, 5, 0, 2, 6, 4])):
        assert acl.argsort(row, descending=descending).tolist() == order
        assert acl.top_k(row, 7, largest=descending)[1].tolist() == order
        assert_same_bits(acl.sort(row, descending=descending), row[order])


@pytest.mark.parametrize(("ours", "theirs"), [(acl.sort, np.sort), (acl.argsort, np.argsort)])
def test_the_functions_have_numpys_arguments(ours, theirs):
    array = RANDOM.integers(9, size=(3, 4, 70)).astype("float32")
    for axis in (None, 0, -1):
        expected = theirs(array[1:, ::-1], axis, "stable")
        assert_same_bits(ours(array[1:, ::-1], axis, "quicksort"), expected)
        assert_same_bits(ours(Tensor.from_numpy(array)[1:, ::-1], axis).numpy(), expected)
    assert_same_bits(ours(array[:, :0], 1, stable=True), theirs(array[:, :0], 1))
    with pytest.raises(ValueError, match="kind"):
        ours(array, 0, True)


def test_sorting_in_place_and_a_scalar():
    array = np.float32([3, 1, 2])
    assert acl.sort(array, out=array) is array
    assert array.tolist() == [1, 2, 3]
    assert acl.argsort(array[0]).tolist() == [0]
    with pytest.raises(acl.ValidationError, match="axis-range"):
        acl.sort(array[0])


@pytest.mark.parametrize(("shape", "is_capable"), [((9000, 256), True), ((9000, 1), False)])
def test_radix_refuses_rows_that_its_counts_would_dwarf(shape, is_capable):
    config = SortKernel.config_type(Info(shape, "int32")).resolved()
    assert ("radix" in capable(SortKernel, config, acl.Device.default().info)) == is_capable
