"""The functions that take PyTorch's meaning where NumPy has none."""

import torch

import acl_py as acl


def test_prelu():
    src = torch.randn(2, 3, 3, 3, generator=torch.Generator().manual_seed(0))
    for weight in (torch.tensor([0.1]), torch.tensor([0.1, -2, 3])):
        assert torch.equal(acl.prelu(src, weight), torch.nn.functional.prelu(src, weight))


def test_negative_powers_of_integers():
    bases, exponents = torch.arange(-3, 4)[:, None], torch.arange(-3, 4)
    assert torch.equal(acl.power(bases, exponents), bases**exponents)
