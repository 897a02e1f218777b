"""Walks and indices, in the kernels whose loops Mesa's rusticl has miscompiled."""

import numpy as np
import pytest

import acl_py as acl
from acl_py import Tensor

SRC = np.arange(120, dtype="int8").reshape(2, 3, 4, 5)
PICKS = np.arange(48, dtype="int32").reshape(2, 3, 4, 2) % 2
CALLS = {
    "lookup_table": (acl.LookupTableKernel, (SRC, PICKS), {"axis": 3}),
    "shuffle_channels": (acl.ShuffleChannelsKernel, (SRC.reshape(1, 120),), {"group": 4}),
    "gather_nd": (acl.GatherNDKernel, (SRC, PICKS), {}),
}


@pytest.mark.parametrize("wide", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("op", CALLS)
def test_every_work_item_finds_its_offsets(op, wide):
    kind, arrays, attributes = CALLS[op]
    inputs, expected = [*map(Tensor.from_numpy, arrays)], kind.reference(*arrays, **attributes)
    dst = Tensor.from_numpy(np.full_like(expected, -1))
    kernel = kind.configure(*(each.info for each in inputs), **attributes)
    kernel.with_variant("general", wide=wide).run_op(*inputs, dst)
    np.testing.assert_array_equal(dst.numpy(), expected)
