import itertools

import numpy as np
import pytest

import acl_py as acl
from acl_py import LookupTableKernel as Lookup
from acl_py import TensorInfo as Info
from acl_py.testing import Guarded, assert_same_bits, check_config, check_kernel
from tests.support import rules_of

SRC, INDICES = Info((2, 3, 4, 5), "float32"), Info((2, 3, 4, 2), "float32")
FLAT = Info((2, 1, 1, 7), "float32")
PADDING = [(0, 0), (0, 0), (0, 0), (0, 1)]
EVERY_VARIANT = {variant.name for variant in Lookup.variants}
WIDTHS = ["int8", "float32", *(pytest.param(x, marks=pytest.mark.slow) for x in ("f2", "uint64"))]


def check(src, indices, *, wide=False, local_size=None, **attributes):
    """Force every variant that can run, and return their names."""
    kernel = Lookup.configure(src, indices, **attributes)
    capable = kernel.explain().capable
    for variant, seed in itertools.product(capable, range(3)):  # some seeds make no stray index
        check_config(kernel.config, variant=variant, wide=wide, local_size=local_size, seed=seed)
    return set(capable)


@pytest.mark.parametrize("variant", sorted(EVERY_VARIANT))
def test_each_variant_on_any_arrangement_and_window(variant):
    report = check_kernel(Lookup, variant=variant, dtypes=["int8", "float32"], examples=60)
    assert report.variants[variant] >= 10


def test_the_rules_agree_with_the_reference():
    assert check_kernel(Lookup, examples=0, near_misses=300).outcomes["refused"]


@pytest.mark.parametrize("dtype", WIDTHS)
@pytest.mark.parametrize("index_dtype", ["int32", "int64", "float32"])
@pytest.mark.parametrize(
    ("src", "picks"),
    [
        ((43, 1000), 1000),  # whole tiles and a part of one, in vectors
        ((43, 999), 801),
        ((3, 64, 332), 50),  # the same, with a table in each column
        ((3, 63, 331), 70),
        ((2, 700, 200), 9),  # several strips
        ((1, 8), 20_004),
    ],
)
def test_several_tiles_and_strips(dtype, index_dtype, src, picks):
    indices = Info((src[0], picks, *src[2:]), index_dtype)
    assert check(Info(src, dtype), indices, axis=1, wrap_negative=True) == EVERY_VARIANT


def test_a_table_beyond_local_memory_is_not_tiled():
    assert "tiles" not in check(Info((2, 2**14), "float32"), Info((2, 9), "int32"), axis=1)


@pytest.mark.parametrize("options", [{"wide": True}, {"local_size": 7}])
@pytest.mark.slow
def test_wide_offsets_and_an_odd_local_size(options):
    for shape in [(9, 100), (3, 12, 20)]:
        src = Info(shape, "float32").view(np.s_[::-1])
        assert check(src, Info(shape, "int32"), axis=1, **options) == EVERY_VARIANT


@pytest.mark.parametrize("layout", ["bfyx", "yxfb", "nhwc"])
def test_xyf_counts_through_the_logical_axes_in_any_layout(layout):
    values = np.arange(SRC.size, dtype="float32").reshape(SRC.shape)
    src = acl.Tensor.from_numpy(values, SRC.replace(layout=layout))
    picked = acl.lookup_table(src, [[[[0, 7, 59]]], [[[1, 20, -1]]]], axis="xyf")
    assert picked.numpy().tolist() == [[[[0, 7, 59]]], [[[61, 80, 119]]]]


@pytest.mark.parametrize(("name", "axis"), [("batch", 0), ("feature", 1), ("y", 2), ("x", 3)])
def test_named_axes_are_numpys(name, axis):
    values = np.random.default_rng(0).standard_normal(SRC.shape, "float32")
    order = values.argsort(axis)
    assert_same_bits(acl.lookup_table(values, order, axis=name), np.sort(values, axis))
    assert_same_bits(Lookup.reference(values, order, axis=name), np.sort(values, axis))


@pytest.mark.parametrize("index_dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize(
    ("bounds", "wrap", "expected"),
    [
        ("skip", False, [1, 3, 0, 0, 0, 0, 0]),
        ("skip", True, [1, 3, 3, 0, 0, 0, 0]),
        ("clip", False, [1, 3, 1, 3, 1, 3, 1]),
        ("clip", True, [1, 3, 3, 3, 1, 3, 1]),
    ],
)
def test_float_indices_are_truncated(index_dtype, bounds, wrap, expected):
    src = np.array([1, 2, 3], "int8")
    indices = np.array([-0.9, 2.9, -1.5, 3, np.nan, np.inf, -np.inf], index_dtype)
    for lookup in (acl.lookup_table, Lookup.reference):
        assert lookup(src, indices, axis=0, bounds=bounds, wrap_negative=wrap).tolist() == expected


@pytest.mark.parametrize("bounds", ["skip", "clip"])
def test_an_empty_table_gives_zeros(bounds):
    picked = acl.lookup_table(np.ones((2, 0), "int8"), [[0, -1]], axis=1, bounds=bounds)
    assert picked.tolist() == [[0, 0], [0, 0]]


def test_a_stray_index_is_named_before_anything_is_written():
    out = Guarded(Info((2, 2), "float32"))
    with pytest.raises(IndexError, match=r"indices\[1, 0\] is -4.*size 3"):
        acl.lookup_table(np.ones((2, 3), "float32"), [[0, -3], [-4, 3]], axis=1, out=out.tensor)
    out.assert_unchanged()


def test_out_may_be_either_input():
    order = np.random.default_rng(0).permutation(3000).astype("float32")
    twice = order[order.astype(int)]
    for position in range(2):
        tensors = [acl.Tensor.from_numpy(order) for _ in range(2)]
        assert acl.lookup_table(*tensors, axis=0, out=tensors[position]) is tensors[position]
        assert_same_bits(tensors[position].numpy(), twice)
        assert_same_bits(tensors[1 - position].numpy(), order)


def test_new_shapes_compile_nothing():
    kernel = Lookup.configure(Info((None, None), "float32"), Info((None, None), "int32"), axis=1)
    programs = kernel.device._queue.programs
    compiled, random = len(programs), np.random.default_rng(0)
    for n in range(1, 101):
        values = random.standard_normal((1 + n % 5, n), "float32")
        indices = random.integers(0, n, (len(values), 1 + 7 * n % 64), "int32")
        dst = acl.Tensor.empty(Info(indices.shape, "float32"))
        kernel.run_op(*map(acl.Tensor.from_numpy, (values, indices)), dst)
        assert_same_bits(dst.numpy(), np.take_along_axis(values, indices, 1))
    assert len(programs) == compiled


@pytest.mark.parametrize(
    ("src", "indices", "axis", "expected"),
    [
        ((1, 5, 3), (4, 2, 1), 1, (4, 2, 3)),
        ((None, 5), (None, None), -1, (None, None)),
        ((None, 5), (3, 1), 1, (3, 1)),
        ((None, 3, None, 5), (2, 1, 1, 7), "xyf", (2, 1, 1, 7)),
    ],
)
def test_dst_is_inferred(src, indices, axis, expected):
    status = Lookup.validate(Info(src, "int8"), Info(indices, "int32"), axis=axis)
    assert status
    assert status.config.resolved().dst == Info(expected, "int8")


@pytest.mark.parametrize(
    ("rule", "src", "indices", "attributes"),
    [
        ("axis", SRC, INDICES, {"axis": "z"}),
        ("axis", SRC, INDICES, {"axis": 3.0}),
        ("axis-range", SRC, INDICES, {"axis": 4}),
        ("axis-range", SRC, INDICES, {"axis": -5}),
        ("axis-range", Info((), "int8"), Info((), "int8"), {"axis": 0}),
        ("axis-name", Info((2, 3), "int8"), Info((2, 3), "int8"), {"axis": "batch"}),
        ("axis-name", Info((2, 3), "int8"), Info((2, 3), "int8"), {}),
        ("indices-rank", SRC, Info((2,), "int8"), {"axis": 3}),
        ("indices-shape", SRC, INDICES, {"axis": "y"}),
        ("xyf-shape", SRC, INDICES, {}),
        ("xyf-shape", SRC, FLAT.replace(shape=(3, 1, 1, 7)), {}),
        ("index-dtype", SRC, FLAT.replace(dtype="bool"), {}),
        ("bounds", SRC, FLAT, {"bounds": "wrap"}),
        ("wrap-negative", SRC, FLAT, {"wrap_negative": 1}),
    ],
)
def test_validate_and_the_reference_refuse_alike(rule, src, indices, attributes):
    assert rules_of(Lookup.validate(src, indices, **attributes)) == [f"lookup_table.{rule}"]
    with pytest.raises(ValueError, match=r"axis|shape|bool|bounds|wrap_negative"):
        Lookup.reference(*(np.zeros(x.shape, x.dtype) for x in (src, indices)), **attributes)


@pytest.mark.parametrize(
    ("rule", "operands", "attributes"),
    [
        ("lookup_table.dst-shape", (SRC, FLAT, SRC), {}),
        ("lookup_table.dst-dtype", (SRC, FLAT, FLAT.replace(dtype="int8")), {}),
        ("cldnn.lookup_table.dtype", (SRC.replace(dtype="uint8"), FLAT), {}),
        ("cldnn.lookup_table.index-dtype", (SRC, FLAT.replace(dtype="int32")), {}),
        ("cldnn.lookup_table.broadcast", (SRC, FLAT), {"axis": "x"}),
        ("cldnn.lookup_table.padding", (SRC.replace(padding=PADDING), FLAT), {}),
        ("cldnn.lookup_table.padding", (SRC, FLAT, FLAT.replace(padding=PADDING)), {}),
        ("cldnn.lookup_table.layout", (SRC.replace(layout="nhwc"), FLAT), {}),
        ("cldnn.lookup_table.layout", (SRC.replace(layout="yxfb"), INDICES), {"axis": "x"}),
        ("cldnn.lookup_table.attributes", (SRC, FLAT), {"bounds": "clip"}),
        ("cldnn.lookup_table.attributes", (SRC, FLAT), {"wrap_negative": True}),
        ("cldnn.rank", (Info((2, 3), "float32"),) * 2, {"axis": 1}),
    ],
)
def test_each_rule_can_be_the_only_violation(rule, operands, attributes):
    profile = "cldnn" if rule.startswith("cldnn") else None
    assert rules_of(Lookup.validate(*operands, **attributes, profile=profile)) == [rule]
    assert bool(Lookup.validate(*operands, **attributes)) == (profile is not None)


@pytest.mark.parametrize(
    ("warnings", "src", "indices", "axis"),
    [
        ([], SRC, FLAT.replace(padding=PADDING), "xyf"),
        ([], SRC, INDICES, "x"),
        ([], SRC, SRC.replace(shape=(2, 1, 4, 5)), "feature"),
        (["value-order"], SRC, SRC, "feature"),
        (["value-order"], SRC, SRC, -2),
        (["index-order"], SRC.replace(layout="yxfb"), FLAT, "xyf"),
    ],
)
def test_cldnn_warns_where_it_orders_memory_differently(warnings, src, indices, axis):
    status = Lookup.validate(src, indices, axis=axis, profile="cldnn")
    assert status
    assert [each.rule for each in status.warnings] == [f"cldnn.lookup_table.{w}" for w in warnings]
