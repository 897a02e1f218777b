"""The generator behind every random number."""

import numpy as np

import acl_py as acl
from acl_py.kernels.common.philox import PhiloxKernel


def test_philox_gives_its_authors_answers():
    counters = np.uint64([0, 2**64 - 1, 0x85A308D3_243F6A88])
    words = [(0,) * 4, (2**32 - 1,) * 4, (0xA4093822, 0x299F31D0, 0x13198A2E, 0x03707344)]
    known = [0xE169C58D_6627E8D5, 0x41C83B0E_408F276D, 0x94FDCCEB_D16CFE09]
    src, dst = acl.Tensor.from_numpy(counters), acl.Tensor.from_numpy(counters)
    for at, own in enumerate(words):
        PhiloxKernel.configure(src.info, words=own).run_op(src, dst)
        assert dst.numpy()[at] == PhiloxKernel.reference(counters, own)[at] == known[at]
