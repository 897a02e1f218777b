"""Each variant, forced, against the reference."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import acl_py as acl
from acl_py.dtypes import ALL, INTEGERS
from tests.support import Guarded, arranged, assert_same_bits, hostile, run_forced

REDUCTIONS = ("update", "add", "sub", "mul", "min", "max")

# Each pair is a program to compile, so each variant takes a spread of what it can run.
PROGRAMS = {
    "private": "int32-add int64-sub uint32-min int32-max float32-max float64-min",
    "atomic": "uint32-sub int64-add int32-min uint64-max float32-max float32-min float64-max",
    "binned": "float32-max int32-min",
    "winner": "bool-update float16-update float32-update float64-update",
    "sort": "float32-add float16-add float64-mul int8-max uint16-update int64-sub bool-mul",
    "points": "float32-add float16-min int32-add int8-sub uint64-mul bool-add float64-update",
    "owner": "float32-add float16-update float16-mul float64-max int16-min uint8-add",
    "general": "float32-add float16-sub float32-update int64-max uint16-mul bool-min",
}
FORCED = [(name, *pair.split("-")) for name, pairs in PROGRAMS.items() for pair in pairs.split()]


@st.composite
def scatters(draw, variant, dtype):
    # Counts straddle a sort's tile (2,048) and long runs (32 and 256), and a CPU's task (16,384).
    large = st.sampled_from([(33,), (300,), (2047,), (2049,), (3, 1500), (40_000,)])
    batch = draw(st.lists(st.integers(0, 4), max_size=3).map(tuple) | large)
    indexed = draw(st.lists(st.sampled_from([1, 2, 3, 3, 5, 0]), min_size=1, max_size=4))
    if variant != "private" and math.prod(batch) < 5000 and draw(st.booleans()):
        indexed = draw(st.sampled_from([[256], [257], [40, 30]]))
    blocks = [(), (), (1,), (3,), (2, 3)] + [(16,), (2, 32), (37,)] * (math.prod(batch) < 5000)
    if variant == "private" and math.prod(indexed) > 50:
        blocks = blocks[:5]
    block = draw(st.sampled_from(blocks[:3] if variant in ("points", "binned") else blocks))
    return (
        draw(arranged((*batch, *block), dtype, broadcast=True)),
        draw(arranged((*batch, len(indexed)), draw(st.sampled_from(INTEGERS)), broadcast=True)),
        draw(arranged((*indexed, *block), dtype)),
    )


def indices_for(random, info, dst):
    sizes = np.array(dst.shape[: info.shape[-1]])
    inside = (random.random(info.shape) * sizes).astype(np.int64)
    near = random.integers(-sizes - 2, sizes + 2, info.shape)
    mixed = np.where(random.random(info.shape) < random.choice([0, 0.1]), near, inside)
    far = hostile(random, info.shape, info.dtype)
    return np.where(
        random.random(info.shape) < random.choice([0, 0.05]), far, mixed.astype(info.dtype)
    )


def check(variant, infos, seed, *, parts=1, wide=False, **attributes):
    random = np.random.default_rng(seed)
    updates, indices, dst = operands = (
        Guarded(infos[0], hostile(random, infos[0].shape, infos[0].dtype)),
        Guarded(infos[1], indices_for(random, infos[1], infos[2])),
        Guarded(infos[2], hostile(random, infos[2].shape, infos[2].dtype)),
    )
    kernel = acl.ScatterKernel.configure(*infos, **attributes)
    tensors = [operand.tensor for operand in operands]
    try:
        expected = kernel.reference(updates.values, indices.values, dst.values, **attributes)
    except IndexError:
        with pytest.raises(IndexError):
            run_forced(kernel, variant, tensors)
        dst.assert_unchanged()
        return
    run_forced(kernel, variant, tensors, parts=parts, wide=wide)
    dst.assert_holds(expected, any_nan=attributes["reduction"] != "update")
    updates.assert_unchanged()
    indices.assert_unchanged()


def test_every_variant_is_forced():
    assert set(PROGRAMS) == {variant.name for variant in acl.ScatterKernel.variants}


@pytest.mark.parametrize(("variant", "dtype", "reduction"), FORCED)
@given(data=st.data(), seed=st.integers(0, 2**32))
def test_variant_equals_the_reference(variant, dtype, reduction, data, seed):
    check(
        variant,
        data.draw(scatters(variant, dtype)),
        seed,
        reduction=reduction,
        zero_init=data.draw(st.booleans()),
        bounds=data.draw(st.sampled_from(["skip", "clip", "raise"])),
        wrap_negative=data.draw(st.booleans()),
        parts=data.draw(st.sampled_from([1, 1, 3])),
    )


@pytest.mark.parametrize("variant", [name for name in PROGRAMS if name != "general"])
@given(data=st.data(), seed=st.integers(0, 2**32))
def test_64_bit_offsets(variant, data, seed):
    dtype, reduction = PROGRAMS[variant].split()[0].split("-")
    check(variant, data.draw(scatters(variant, dtype)), seed, reduction=reduction, wide=True)


@pytest.mark.parametrize(
    ("variant", "count", "dst"),
    [
        ("sort", 70_000, (300, 300)),  # three passes, and several tiles for each work-group
        ("sort", 9_000, (2,)),  # a long run of several tiles
        ("owner", 50, (7, 2500)),  # rows wide enough for cores to share
    ],
)
def test_large_cases(variant, count, dst):
    k = 1 if variant == "owner" else len(dst)
    shapes = ((count, *dst[k:]), "float32"), ((count, k), "int32"), (dst, "float32")
    for seed in range(3):
        check(variant, [acl.TensorInfo(*shape) for shape in shapes], seed, reduction="add")


@pytest.mark.parametrize(("dtype", "reduction"), [("float32", "add"), ("float64", "sub")])
def test_an_unordered_float_sum_matches_some_order(dtype, reduction):
    random = np.random.default_rng(0)
    slots, each = 400, 3
    updates = np.concatenate([hostile(random, (10, each), dtype) for _ in range(slots // 10)])
    start = np.concatenate([hostile(random, (10,), dtype) for _ in range(slots // 10)])
    indices = np.repeat(np.arange(slots, dtype=np.int32), each).reshape(slots, each, 1)
    tensors = [acl.Tensor.from_numpy(array) for array in (updates, indices, start)]
    infos = (tensor.info for tensor in tensors)
    kernel = acl.ScatterKernel.configure(*infos, reduction=reduction, ordered=False)
    kernel.with_variant("atomic").run_op(*tensors)
    result, matched = tensors[-1].numpy(), np.zeros(slots, bool)
    for order in itertools.permutations(range(each)):
        other = kernel.reference(updates[:, order], indices, start, reduction=reduction)
        same = (other == result) & (np.signbit(other) == np.signbit(result))
        matched |= same | (np.isnan(other) & np.isnan(result))
    assert matched.all()


def _step(reduction, old, new):
    if reduction in ("min", "max") and old.dtype.kind == "f" and old == new == 0:
        return new if np.signbit(new) == (reduction == "min") else old
    ufuncs = {
        "add": np.add,
        "sub": np.subtract,
        "mul": np.multiply,
        "min": np.minimum,
        "max": np.maximum,
    }
    return new if reduction == "update" else ufuncs[reduction](old, new)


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
        assert_same_bits(actual, expected, any_nan=reduction != "update")


def test_several_bins_and_a_crowded_one():
    shapes = ((60_000,), "float32"), ((60_000, 2), "int16"), ((150, 170), "float32")
    for seed in range(6):
        check("binned", [acl.TensorInfo(*shape) for shape in shapes], seed, reduction="max")
