"""The sort and the cumulative sum against PyTorch's."""

import pytest
import torch

import acl_py as acl


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("axis", [0, 1])
def test_a_stable_sort_has_pytorchs_positions(axis, descending):
    torch.manual_seed(0)
    src = torch.tensor([0, -0.0, torch.nan, torch.inf, -1, 2])[torch.randint(6, (9, 300))]
    expected = torch.argsort(src, dim=axis, descending=descending, stable=True)
    assert torch.equal(acl.argsort(src, axis, descending=descending), expected)


@pytest.mark.parametrize("axis", [0, 1])
def test_cumsum_is_within_rounding_of_pytorchs_in_float64(axis):
    torch.manual_seed(0)
    src = torch.rand(50, 5000)
    expected = torch.cumsum(src.double(), axis)
    torch.testing.assert_close(acl.cumsum(src, axis).double(), expected, rtol=4e-7, atol=0)
