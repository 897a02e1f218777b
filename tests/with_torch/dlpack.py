"""PyTorch takes a CPU device's Tensor with no copy."""

import torch

import acl_py as acl


def test_both_libraries_work_in_the_same_memory():
    ours = acl.asarray([[1.0, 2.0], [3.0, 4.0]], "float32", device="cpu")
    theirs = torch.from_dlpack(ours.T)
    theirs[0] += 10
    ours += theirs
    assert theirs.tolist() == [[22, 15], [15, 8]]
