"""The geometry of a sliding window, against a list of what each tap reads."""

import itertools

import pytest

from acl_py.functions._support.padding import pads
from acl_py.kernels.common.sliding import Slide, needed


def taps(elements, axis):
    padded = ["pad"] * axis.pad_before + elements + ["pad"] * axis.pad_after
    starts = range(0, len(padded) - axis.span + 1, axis.stride)
    return [padded[start : start + axis.span : axis.dilation] for start in starts]


def test_a_part_with_its_pads_reads_what_the_whole_does():
    for values in itertools.product((0, 1, 5), (1, 3), (1, 2, 4), (1, 2), (0, 1, 6), (0, 2, 7)):
        axis = Slide(*values)
        whole = taps(elements := list(range(axis.size)), axis)
        for first, end in itertools.combinations(range(len(whole) + 1), 2):
            (cut,), found = needed([axis], [slice(first, end)])
            part = axis._replace(**{name: pad for name, (pad,) in found.items()})
            assert taps(elements[cut], part) == whole[first:end]


def test_same_padding_is_the_least_that_gives_a_place_for_each_stride():
    for size, window, stride, dilation in itertools.product(range(1, 8), *[range(1, 4)] * 3):
        (before,), (after,) = pads("same", [size], window, stride, dilation).values()
        axis = Slide(size, window, stride, dilation, before, after)
        assert after - before in (0, 1)
        assert len(taps([0] * size, axis)) == len(range(0, size, stride))
        if after:
            assert len(taps([0] * (size - 1), axis)) < len(range(0, size, stride))


def test_the_spellings_of_padding():
    def found(padding, stride=1):
        return tuple(pads(padding, (5, 6), 3, stride, 1).values())

    assert found(2) == (2, 2)
    assert found("valid") == found("same", stride=0) == (0, 0)
    assert found([1, (2, 3)]) == ((1, 2), (1, 3))
    for bad in ("full", [(1, 2, 3), 1]):
        with pytest.raises(ValueError, match="padding"):
            found(bad)
