import pickle

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, basic_indices

from acl_py import TensorInfo, Window
from acl_py.strides import Region


def addresses(region):
    grid = np.indices(region.shape, np.int64)
    return region.start + np.tensordot(np.array(region.strides, np.int64), grid, 1)


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("F32", "float32"),
        ("S32", "int32"),
        ("U8", "uint8"),
        ("S8", "int8"),
        ("Float16", "float16"),
        ("DOUBLE", "float64"),
        ("f4", "float32"),
        (">i2", "int16"),
        (np.uint64, "uint64"),
        (np.longlong, "int64"),
        (bool, "bool"),
    ],
)
def test_dtype_spellings(spelling, name):
    assert TensorInfo((), spelling).dtype == np.dtype(name)


@pytest.mark.parametrize(("spelling", "readings"), [("i8", "int64.*int8"), ("u8", "uint64.*uint8")])
def test_an_ambiguous_dtype_is_refused_with_both_readings(spelling, readings):
    with pytest.raises(ValueError, match=readings):
        TensorInfo((), spelling)


@pytest.mark.parametrize(
    ("shape", "dtype", "keywords", "cause"),
    [
        ((-1,), "F32", {}, "size"),
        ((2.0,), "F32", {}, "integer"),
        ((True,), "F32", {}, "integer"),
        (3, "F32", {}, "sequence"),
        ((1,) * 9, "F32", {}, "rank"),
        ((2**40, 2**40), "F32", {}, "too large"),
        ((2,), "f32", {}, "dtype"),
        ((2,), "complex64", {}, "dtype"),
        ((2,), None, {}, "dtype"),
        ((2,), "F32", {"padding": [(0, 1), (0, 1)]}, "each of 1 axes"),
        ((2,), "F32", {"padding": [(0, -1)]}, "padding"),
        ((2, 2), "F32", {"padding": (0, 1)}, "padding"),
        ((2,), "F32", {"layout": "nhwc"}, "rank 4"),
        ((2, 2), "F32", {"layout": (0, 0)}, "layout"),
        ((2, 2), "F32", {"layout": "hw"}, "unknown layout"),
        ((2,), "F32", {"strides": (1,), "padding": [(0, 0)]}, "one or the other"),
        ((4,), "F32", {"strides": (-1,)}, "offset must be at least 3"),
        ((2,), "F32", {"offset": -1}, "offset"),
    ],
)
def test_nonsense_is_refused_at_construction(shape, dtype, keywords, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        TensorInfo(shape, dtype, **keywords)


@pytest.mark.parametrize(
    ("shape", "one", "other"),
    [
        ((2, 3), {}, {"strides": (3, 1)}),
        ((2, 3), {}, {"padding": [[0, 0], [0, 0]], "layout": [0, 1]}),
        ((1, 3), {}, {"strides": (77, 1)}),
        ((0, 3), {}, {"strides": (0, 0)}),
        ((2, 3), {"padding": ((0, 0), (0, 2))}, {"strides": (5, 1)}),
        ((2, 1), {"padding": ((0, 0), (0, 3))}, {"strides": (4, 9)}),
        ((2, 3, 4, 5), {"layout": "NHWC"}, {"layout": (0, 2, 3, 1)}),
        ((2, 3, 4, 5), {"layout": "nhwc"}, {"strides": (60, 1, 15, 3)}),
        ((1, 3, 4, 5), {"layout": "nhwc"}, {"strides": (60, 1, 15, 3)}),
        ((2, 3, 4, 5), {"layout": "bfyx"}, {}),
        ((None,), {}, {"strides": (1,)}),
        ((None, 3), {}, {"strides": (3, 1)}),
        ((1, None, 3), {}, {"strides": (77, 3, 1)}),
        ((None, 0, None), {}, {"strides": (5, 5, 5)}),
        ((None, 3), {"padding": ((0, 0), (0, 2))}, {"strides": (5, 1)}),
        ((3, None), {"layout": (1, 0)}, {"strides": (1, 3)}),
        ((None, 3, 4, 5), {"layout": "nhwc"}, {"strides": (60, 1, 15, 3)}),
    ],
)
def test_two_spellings_of_one_description_are_equal(shape, one, other):
    first, second = TensorInfo(shape, "F32", **one), TensorInfo(np.array(shape), "f4", **other)
    assert first == second
    assert hash(first) == hash(second)
    assert pickle.loads(pickle.dumps(first)) == TensorInfo(**first.to_dict()) == first
    assert eval(repr(first)) == first


@given(
    st.lists(st.tuples(st.sampled_from([None, 1, 2, 3]), st.sampled_from([0, 1, 2, 3, 6]))).map(
        lambda axes: axes[:3]
    )
)
@example([(2, 2), (None, 1)])
@example([(None, 2), (None, 1)])
def test_explicit_strides_hold_whatever_a_dynamic_size_becomes(axes):
    shape, strides = [size for size, _ in axes], [stride for _, stride in axes]
    for size in (2, 5):
        filled = [each or size for each in shape]
        late = TensorInfo(shape, "int8", strides=strides).replace(shape=filled)
        assert late == TensorInfo(filled, "int8", strides=strides)


def test_padding_and_offset_place_the_elements():
    info = TensorInfo((2, 3), "int16", padding=((1, 0), (2, 1)), offset=5)
    assert info.region == Region(5 + 6 + 2, (2, 3), (6, 1))
    assert info.nbytes == 2 * (5 + 3 * 6)
    assert not TensorInfo((2, 3), "int16", offset=5).padded


def test_from_acl_reverses_the_shape_and_pads_the_innermost_axes():
    assert TensorInfo.from_acl((6, 5, 2), "F32", padding=(1, 2, 3, 4)) == TensorInfo(
        (2, 5, 6), "float32", padding=((0, 0), (1, 3), (4, 2))
    )
    assert TensorInfo.from_acl((8, 6, 5), "U8", layout="NHWC", padding=(1, 2, 3, 4)) == TensorInfo(
        (1, 8, 5, 6), "uint8", layout="nhwc", padding=((0, 0), (4, 2), (0, 0), (1, 3))
    )


@given(st.data(), array_shapes(min_dims=0, max_dims=4))
def test_views_pick_the_elements_that_numpy_picks(data, shape):
    array = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    axes = data.draw(st.permutations(range(len(shape))))
    picked = array.transpose(axes)
    key = data.draw(basic_indices(picked.shape, allow_newaxis=True, max_dims=8))
    view = TensorInfo(shape, array.dtype).transpose(axes).view(key)
    np.testing.assert_array_equal(addresses(view.region), picked[key], strict=True)
    described = addresses(TensorInfo.of(picked[key]).region)
    np.testing.assert_array_equal(described, picked[key] - np.min(picked[key], initial=array.size))


def test_of_recovers_padding_and_leaves_other_views_as_strides():
    array = np.zeros((5, 6), "int8")
    assert TensorInfo.of(array[:, :4]).padding == ((0, 0), (0, 2))
    assert TensorInfo.of(array.T).layout == (1, 0)
    assert TensorInfo.of(array[::-1]) == TensorInfo((5, 6), "int8", strides=(-6, 1), offset=24)
    assert TensorInfo.of(array[:, ::2]).layout is None


def regions(rank):
    each = {"min_size": rank, "max_size": rank}
    sizes, strides = (st.lists(st.integers(*ends), **each).map(tuple) for ends in ((0, 4), (-7, 7)))
    return st.builds(Region, st.integers(90, 110), sizes, strides, st.just(1))


@given(st.integers(0, 3).flatmap(regions), st.integers(0, 3).flatmap(regions))
def test_overlap_is_exact(one, other):
    mine, theirs = addresses(one).ravel().tolist(), addresses(other).ravel().tolist()
    assert one.meets(other) == bool(set(mine) & set(theirs))
    assert one.meets_itself() == (len(set(mine)) < len(mine))


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9), st.integers(1, 4)), max_size=3),
    st.integers(1, 6),
)
def test_the_parts_of_a_split_cover_the_window_once(axes, n):
    window = Window([(start, start + length, step) for start, length, step in axes])
    parts, counts = window.split(n), np.zeros((12,) * len(axes), int)
    for part in parts:
        counts[part.slices] += 1
        assert all(
            (cut.start - at.start) % at.step == 0 for cut, at in zip(part, window, strict=True)
        )
    counts[window.slices] -= 1
    assert 1 <= len(parts) <= n
    assert not counts.any()


def test_bad_windows_are_refused():
    with pytest.raises(ValueError, match="start <= end"):
        Window([(3, 2, 1)])
    with pytest.raises(ValueError, match="window_for"):
        Window([(0, None, 1)]).split(2)
    with pytest.raises(ValueError, match="at least 1"):
        Window([(0, 4, 1)]).split(0)
