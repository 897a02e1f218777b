"""The functions on real PyTorch tensors. CI names this file, as the quick tests need no PyTorch."""

import torch

import acl_py as acl


def test_lazy_views_are_read_by_value():
    assert acl.add(torch.tensor([1 + 2j, 3 - 4j]).conj().imag, 0).tolist() == [-2, 4]
    assert acl.add(torch._efficientzerotensor(2), 1).tolist() == [1, 1]


def test_a_tensor_can_be_out():
    out = torch.zeros(4)
    acl.multiply(torch.tensor([1.0, 2.0]), 2, out=out[::2])
    assert out.tolist() == [2, 0, 4, 0]
