"""Pad, against `numpy.pad`."""

import numpy as np
import pytest

import acl_py as acl
from acl_py import PadKernel, Tensor
from acl_py import TensorInfo as Info
from acl_py.testing import assert_same_bits
from tests.support import rules_of

MODES = ["constant", "edge", "reflect", "symmetric", "wrap"]


def counting(*shape):
    return np.arange(1, 1 + np.prod(shape), dtype="float32").reshape(shape)


def each_result(src, widths, mode):
    """The reference's, and each variant's in three windows."""
    how = dict(zip(("before", "after"), zip(*widths, strict=True), strict=True), mode=mode)
    yield (expected := PadKernel.reference(src, **how))
    kernel = PadKernel.configure(Info.of(src), **how)
    for name in kernel.explain().capable:
        dst = Tensor.from_numpy(np.full_like(expected, -1))
        for window in kernel.window.split(3):
            kernel.with_variant(name).run_op(Tensor.from_numpy(src), dst, window=window)
        yield dst.numpy()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("shape", "widths"),
    [
        ((3, 5, 21), [(0, 0), (1, 2), (3, 1)]),
        ((4, 5, 3), [(1, 0), (2, 9), (0, 0)]),
        ((1, 2, 4), [(3, 2), (7, 1), (2, 23)]),
        ((0, 3), [(0, 0), (1, 1)]),
    ],
)
def test_each_mode_is_numpys(shape, widths, mode):
    for result in each_result(src := counting(*shape), widths, mode):
        assert_same_bits(result, np.pad(src, widths, mode))


@pytest.mark.parametrize("mode", MODES)
def test_negative_widths_crop_first(mode):
    expected = np.pad(counting(5, 6)[2:, :2], [(0, 4), (3, 0)], mode)
    for result in each_result(counting(5, 6), [(-2, 4), (3, -4)], mode):
        assert_same_bits(result, expected)


@pytest.mark.parametrize(
    ("size", "widths"), [(0, (1, 1)), (3, (-5, 4)), (3, (2**70, -(2**70) - 1))]
)
def test_a_constant_needs_nothing_of_src(size, widths):
    src, (before, after) = Tensor.from_numpy(counting(size)), zip(widths)
    dst = Tensor.from_numpy(counting(2))
    PadKernel.configure(src.info, before=before, after=after).run_op(src, dst)
    assert dst.numpy().tolist() == [0, 0]


@pytest.mark.parametrize("value", [np.int64(2**63 - 1), np.uint32(0xFF800001).view("float32")])
def test_the_constant_keeps_every_bit(value):
    result = acl.pad(np.zeros(0, value.dtype), 1, constant_values=value)
    assert_same_bits(result, np.full(2, value))


@pytest.mark.parametrize("values", [7, (7, 8), [(5, 6), (7, 8)], [[7], [8]]])
@pytest.mark.parametrize("widths", [1, (1, 2), [(0, 1), (2, 3)], [[1], [2]], 0])
def test_the_function_takes_numpys_spellings(widths, values):
    expected = np.pad(counting(2, 3), widths, constant_values=values)
    assert_same_bits(acl.pad(counting(2, 3), widths, constant_values=values), expected)


def test_widths_by_axis():
    expected = np.pad(counting(2, 3), [(0, 0), (1, 2)], "wrap")
    assert_same_bits(acl.pad(counting(2, 3), {-1: (1, 2)}, "wrap"), expected)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"pad_width": 1.5}, TypeError, "must hold integers"),
        ({"pad_width": (1, 2, 3)}, ValueError, "each of 2 axes"),
        ({"pad_width": 1, "mode": "edge", "constant_values": 1}, ValueError, "needs the mode"),
        ({"pad_width": 1, "mode": "mean"}, acl.ValidationError, "pad.mode"),
        ({"pad_width": 2**20}, acl.ValidationError, "device.buffer-size"),
    ],
)
def test_the_function_names_a_mistake(arguments, error, cause):
    with pytest.raises(error, match=cause):
        acl.pad(counting(2, 3), **arguments)


@pytest.mark.parametrize(
    ("rule", "before", "after", "mode"),
    [
        ("pad.width-count", (1,), (1,), "constant"),
        ("pad.crop", (-2, 0), (-1, 0), "constant"),
        ("pad.empty-axis", (-2, 0), (1, 0), "reflect"),
        ("tensor.dst-size", (2**40, 2**40), (0, 0), "wrap"),
    ],
)
def test_a_refusal_has_a_repair(rule, before, after, mode):
    status = PadKernel.validate(Info((2, 3), "F32"), before=before, after=after, mode=mode)
    assert rules_of(status) == [rule]
    assert status.suggest()[0].validate()
