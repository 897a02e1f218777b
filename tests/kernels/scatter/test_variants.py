"""Each variant, forced, against the reference."""

import itertools

import numpy as np
import pytest

import acl_py as acl
from acl_py.dtypes import ALL
from acl_py.testing import Case, assert_same_bits, check_case, check_config, check_kernel, hostile

SCATTER = acl.ScatterKernel
REDUCTIONS = ("update", "add", "sub", "mul", "min", "max")

# Each pair is a program to compile, so each variant takes a spread of what it can run. Those after
# the bar are left to CI.
PROGRAMS = {
    "private": "int32-add float32-max | int64-sub uint32-min int32-max float64-min",
    "atomic": "int32-add float32-max | int64-add uint32-sub int32-min uint64-max float32-min"
    " float64-max",
    "hot_slot": "float32-add | float32-sub",
    "binned": "float32-max | int32-min",
    "winner": "float32-update bool-update | float16-update float64-update",
    "sort": "float32-add float16-add uint16-update | float64-mul int8-max int64-sub bool-mul",
    "sort_bins": "float32-add | float64-mul float16-update int8-max",
    "points": "float32-add float16-min int32-add | float64-update int8-sub uint64-mul bool-add",
    "owner": "float32-add float16-update int16-min | float64-max float16-mul uint8-add",
    "general": "float32-add float16-sub bool-min | float32-update int64-max uint16-mul",
}
FORCED = [
    pytest.param(variant, *pair.split("-"), marks=[pytest.mark.long] * long)
    for variant, groups in PROGRAMS.items()
    for long, pairs in enumerate(groups.split("|"))
    for pair in pairs.split()
]


def force(variant, dtype, reduction, **options):
    attributes = {"reduction": reduction}
    check_kernel(SCATTER, variant=variant, dtypes=[dtype], attributes=attributes, **options)


def scatter(count, dst, k, dtype, **attributes):
    shapes = ((count, *dst[k:]), dtype), ((count, k), "int32"), (dst, dtype)
    return SCATTER.config_type(*(acl.TensorInfo(*shape) for shape in shapes), **attributes)


def test_every_variant_is_forced():
    assert set(PROGRAMS) == {variant.name for variant in SCATTER.variants}


@pytest.mark.parametrize(("variant", "dtype", "reduction"), FORCED)
def test_variant_equals_the_reference(variant, dtype, reduction):
    force(variant, dtype, reduction, examples=60, seed=sum(f"{dtype}{reduction}".encode()))


@pytest.mark.slow
@pytest.mark.parametrize("variant", [name for name in PROGRAMS if name != "general"])
def test_64_bit_offsets(variant):
    force(variant, *PROGRAMS[variant].split()[0].split("-"), examples=60, wide=True)


@pytest.mark.parametrize(
    ("variant", "count", "dst", "k", "program"),
    [
        ("sort", 70_000, (300, 300), 2, "float32-add"),  # three passes, several tiles for a group
        ("sort", 2049, (257, 16), 1, "float32-add"),  # just over a tile, and a digit
        ("sort", 9_000, (2,), 1, "float32-add"),  # a long run of several tiles
        ("sort", 3_000, (7, 20), 1, "float32-add"),  # and of blocks, in several strips
        ("sort", 1_001, (30, 12), 1, "float32-add"),  # runs on both sides of long
        ("sort_bins", 70_000, (300, 300), 2, "float32-add"),  # the last bin is short
        ("sort_bins", 2_500, (600,), 1, "float32-add"),  # bins on both sides of long
        ("owner", 50, (7, 4500), 1, "float32-add"),  # rows wide enough for cores to share
        ("owner", 40_000, (5, 3), 1, "int16-min"),  # several tasks
        ("points", 40_000, (5, 3), 2, "int32-add"),  # a table for each task
        ("points", 40_000, (40, 30), 2, "float16-min"),
        ("binned", 60_000, (150, 170), 2, "float32-max"),  # several bins, and one overflows
        ("binned", 60_000, (20_000,), 1, "float32-max"),  # whole tiles of plain indices
        ("winner", 700, (500, 12), 1, "float32-update"),  # rows of whole packs
        ("private", 40_000, (5, 3), 1, "int32-add"),  # several work-groups
        ("atomic", 40_000, (5, 3), 2, "float32-max"),
        ("winner", 40_000, (257,), 1, "float32-update"),
    ],
)
def test_large_cases(variant, count, dst, k, program):
    dtype, reduction = program.split("-")
    for seed in range(6):
        check_config(scatter(count, dst, k, dtype, reduction=reduction), variant=variant, seed=seed)


@pytest.mark.parametrize("count", [40_003, pytest.param(2**22 + 1, marks=pytest.mark.long)])
def test_a_histogram_reads_its_updates_in_runs(count):
    config = scatter(count, (11,), 1, "int32", reduction="add")
    kernel = SCATTER.configure(*config.operands.values(), reduction="add").with_variant("private")
    assert [each.kernel for each in kernel.explain().launches] == ["privatised_runs"]
    check_config(config, variant="private")


@pytest.mark.parametrize(
    ("dtype", "reduction", "block"),
    [
        ("float32", "add", ()),
        ("float32", "add", (4,)),  # in packs
        pytest.param("float32", "sub", (4,), marks=pytest.mark.slow),
        pytest.param("float64", "sub", (), marks=pytest.mark.slow),
    ],
)
def test_an_unordered_float_sum_matches_some_order(dtype, reduction, block):
    random = np.random.default_rng(0)
    slots, each = 400, 3
    data = {
        "updates": np.concatenate(
            [hostile(random, (10 * each, *block), dtype) for _ in range(slots // 10)]
        ),
        "indices": random.permutation(np.arange(slots * each, dtype=np.int32) % slots)[:, None],
        "dst": np.concatenate([hostile(random, (10, *block), dtype) for _ in range(slots // 10)]),
    }
    config = scatter(slots * each, (slots, *block), 1, dtype, reduction=reduction, ordered=False)
    assert check_case(Case(config, data, variant="atomic")).variants["atomic"] == 1


@pytest.mark.parametrize("reduction", REDUCTIONS)
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int8"])
def test_the_weaker_promise_allows_every_order(dtype, reduction):
    random = np.random.default_rng(0)
    for count in (2, 5, 6, 9, 40) * 6:
        config = scatter(count, (1, 8), 1, dtype, reduction=reduction, ordered=False)
        updates, dst = hostile(random, (count, 8), dtype), hostile(random, (1, 8), dtype)
        arrays = {"updates": updates, "indices": np.zeros((count, 1), "int32"), "dst": dst}
        expected = SCATTER.reference(**arrays, reduction=reduction)
        shuffled = arrays | {"updates": random.permutation(updates)}
        result = SCATTER.reference(**shuffled, reduction=reduction)
        if not SCATTER.cases.allows(config, arrays, result):
            assert_same_bits(result, expected, any_nan=True)


@pytest.mark.parametrize(
    ("reduction", "updates", "right", "wrong"),
    [
        ("add", [2**24, 1, -(2**24)], [0, 1, 2], [0.5, 3, -0.0, np.nan]),
        ("add", [0.1] * 20, [3.0000002], [2.9, 3.001, np.inf, np.nan]),
        ("sub", [0.1] * 20, [-1.0000002], [3, -0.9, -np.inf]),
        ("add", [3e38, -3e38] * 4, [np.inf, -np.inf, 0], [np.nan, 1e38, -0.0]),
        ("add", [np.inf, *[1] * 8], [np.inf], [9, np.nan, -np.inf]),
        ("mul", [1.1] * 8, [2.1435895], [1.9487171, -2.1435895, 0, np.nan]),
        ("update", [4, 5, 6], [4, 5], [1, 0, 7]),
        ("max", [4, 5, 6], [], [5]),
    ],
)
def test_the_weaker_promise_allows_nothing_else(reduction, updates, right, wrong):
    config = scatter(len(updates), (1,), 1, "float32", reduction=reduction, ordered=False)
    indices = np.zeros((len(updates), 1), "int32")
    arrays = {"updates": np.float32(updates), "indices": indices, "dst": np.float32([1])}
    for value, ordered in itertools.product(right + wrong, (False, True)):
        allowed = SCATTER.cases.allows(config.replace(ordered=ordered), arrays, np.float32([value]))
        assert allowed == (not ordered and any(value is each for each in right)), value


def _step(reduction, old, new):
    if reduction in ("min", "max") and np.isnan(old):
        return old
    if reduction in ("min", "max") and old.dtype.kind == "f" and old == new == 0:
        return new if np.signbit(new) == (reduction == "min") else old
    ufuncs = {
        "add": np.add,
        "sub": np.subtract,
        "mul": np.multiply,
        "min": np.minimum,
        "max": np.maximum,
    }
    if reduction == "update":
        return new
    return np.nan if np.isnan(result := ufuncs[reduction](old, new)) else result


@pytest.mark.parametrize("dtype", ALL, ids=str)
def test_the_reference_is_a_loop_over_the_indices(dtype):
    random = np.random.default_rng(0)
    for reduction in [name for name in REDUCTIONS if (name, dtype) != ("sub", bool)] * 20:
        updates, dst = hostile(random, (12,), dtype), hostile(random, (4,), dtype)
        indices, expected = random.integers(-1, 5, (12, 1)), dst.copy()
        with np.errstate(all="ignore"):
            for (at,), update in zip(indices, updates, strict=True):
                if 0 <= at < 4:
                    expected[at] = _step(reduction, expected[at], update)
        actual = acl.ScatterKernel.reference(updates, indices, dst, reduction=reduction)
        assert_same_bits(actual, expected)
