"""Pooling against PyTorch's, in shapes, values and positions."""

import itertools

import pytest
import torch
from torch.nn import functional

import acl_py as acl


@pytest.mark.parametrize("axes", [1, 2, 3])
def test_whatever_pytorch_accepts_gives_its_result(axes):
    torch.manual_seed(axes)
    compared = 0
    options = (1, 4, 7), (1, 2, 3, 4), (1, 2, 3), (0, 1, 2), (False, True)
    for size, kernel_size, stride, padding, ceil_mode in itertools.product(*options):
        src = torch.randint(1, 30, (2, 3, *range(size, size + axes))) / 7
        window = src, kernel_size, stride, padding
        calls = [("max", (dilation, ceil_mode, True)) for dilation in (1, 2)]
        calls += [("avg", (ceil_mode, counted)) for counted in (False, True)]
        for name, rest in calls:
            try:
                expected = getattr(functional, f"{name}_pool{axes}d")(*window, *rest)
            except RuntimeError:
                continue
            result = getattr(acl, f"{name}_pool{axes}d")(*window, *rest)
            if name == "max":  # PyTorch's position in a window of only padding is out of range
                expected = expected[0], expected[1].where(expected[0].isfinite(), -1)
            torch.testing.assert_close(result, expected, rtol=0, atol=0)
            compared += 1
    assert compared > 300
