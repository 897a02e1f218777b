"""Helpers that the test modules share."""

import numpy as np
from hypothesis import strategies as st

import acl_py as acl

GUARD = 64  # elements on each side of a tensor; a multiple of every vector width


def rules_of(refusal):
    """The broken rules of a Status, or of a `pytest.raises(ValidationError)`."""
    status = refusal.value.status if hasattr(refusal, "value") else refusal
    return [violation.rule for violation in status.violations]


def assert_same_bits(actual, expected, *, any_nan=False):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if any_nan and actual.dtype.kind == "f":
        actual, expected = (np.where(np.isnan(x), np.nan, x) for x in (actual, expected))
    unsigned = f"uint{8 * actual.dtype.itemsize}"
    np.testing.assert_array_equal(actual.view(unsigned), expected.view(unsigned))


def hostile(random, shape, dtype):
    """Ordinary values, mixed with those at which kernels go wrong."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(random.random(shape) < 0.5)
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        tiny = limits.smallest_subnormal
        odd = [0.0, -0.0, tiny, -tiny, limits.tiny, limits.max, np.inf, -np.inf, np.nan, -np.nan]
        plain = random.standard_normal(shape)
    else:
        limits = np.iinfo(dtype)
        odd = [0, 1, limits.min, limits.max, limits.max - 1]
        plain = random.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    # Some arrays have none, or one NaN would hide every later fault in a sum.
    rate = random.choice([0, 0, 0.02, 0.3, 1])
    picks = np.array(odd, dtype)[random.integers(0, random.integers(2, len(odd) + 1), shape)]
    return np.where(random.random(shape) < rate, picks, np.asarray(plain, dtype))


@st.composite
def arranged(draw, shape, dtype, *, broadcast=False):
    """A TensorInfo of this shape: dense, padded, permuted, stepped, reversed or broadcast."""
    rank = len(shape)
    kind = draw(st.sampled_from(["dense", "dense", "padded", "permuted", "view"]))
    if kind == "dense":
        return acl.TensorInfo(shape, dtype)
    each_axis = {"min_size": rank, "max_size": rank}
    amounts = st.sampled_from([0, 0, 0, 1, 4])
    padding = draw(st.lists(st.tuples(amounts, amounts), **each_axis))
    layout = None if kind == "padded" else draw(st.permutations(range(rank)))
    offset = draw(st.sampled_from([0, 1, 16]))
    if kind != "view" or 0 in shape:
        return acl.TensorInfo(shape, dtype, padding=padding, layout=layout, offset=offset)
    steps = draw(st.lists(st.sampled_from([1, -1, 2, -2, *[0] * broadcast]), **each_axis))
    larger = [n * max(abs(step), 1) for n, step in zip(shape, steps, strict=True)]
    view = acl.TensorInfo(larger, dtype, layout=layout, offset=offset).view(
        tuple(slice(None, None, step or 1) for step in steps)
    )
    strides = [stride * bool(step) for stride, step in zip(view.strides, steps, strict=True)]
    return acl.TensorInfo(shape, dtype, strides=strides, offset=view.region.start)


class Guarded:
    """A tensor in the middle of a buffer of random bytes.

    `values` is what it holds, which differs from what was given if `info` is a broadcast view.
    """

    def __init__(self, info, values=None):
        self._info = info.replace(offset=info.offset + GUARD)
        noise = np.random.default_rng(0).bytes(self._info.nbytes + GUARD * info.dtype.itemsize)
        self._image = np.frombuffer(noise, info.dtype).copy()
        if values is not None:
            self._view(self._image)[...] = values
        self.values = self._view(self._image).copy()
        self._whole = acl.Tensor.from_numpy(self._image)
        self.tensor = self._whole._view(self._info)

    def _view(self, image):
        start, shape, strides, _ = self._info.region
        strides = [stride * image.itemsize for stride in strides]
        return np.lib.stride_tricks.as_strided(image[start:], shape, strides)

    def assert_holds(self, expected, *, any_nan=False):
        """The tensor equals `expected`, and every other byte of the buffer is as it was."""
        image = self._whole.numpy()
        assert_same_bits(self._view(image).copy(), expected, any_nan=any_nan)
        self._view(image)[...] = self.values
        assert image.tobytes() == self._image.tobytes(), "memory outside the tensor changed"

    def assert_unchanged(self):
        self.assert_holds(self.values)


def run_forced(kernel, variant, tensors, *, parts=1, wide=False):
    """Run `variant` on each part of the window. The selector takes any part that it cannot run."""
    forced = kernel.with_variant(variant, wide=wide)
    for window in forced.window_for(*tensors).split(parts):
        able = parts == 1 or variant in kernel.explain(*tensors, window=window).capable
        (forced if able else kernel).run_op(*tensors, window=window)
