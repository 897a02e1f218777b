"""The scatters' reductions against PyTorch's, which on a CPU also take the indices in order."""

import numpy as np
import pytest
import torch

import acl_py as acl
from acl_py.testing import assert_same_bits

NAMES = {"add": "sum", "mul": "prod", "min": "amin", "max": "amax", "mean": "mean"}


def values(random, shape, dtype):
    """No zeros of both signs meet, as PyTorch's min and max take either."""
    if dtype == "int32":
        return random.integers(-9, 9, shape, dtype)
    special = random.choice(np.float32([np.nan, np.inf, -np.inf, -0.0]), shape)
    return np.where(random.random(shape) < 0.1, special, random.standard_normal(shape, dtype))


def assert_same(ours, theirs):
    theirs = theirs.numpy()
    assert_same_bits(ours, np.where(theirs == theirs, theirs, np.nan).astype(theirs.dtype))


@pytest.mark.parametrize("dtype", ["float32", "int32"])
@pytest.mark.parametrize("reduction", NAMES)
def test_without_self_the_bits_are_those_of_scatter_reduce(reduction, dtype):
    random, how = np.random.default_rng(0), {"reduction": reduction, "include_self": False}
    data, updates = values(random, (40, 7), dtype), values(random, (60, 7), dtype)

    def theirs(indices):
        given = torch.tensor(indices).expand(updates.shape), torch.tensor(updates)
        return torch.tensor(data).scatter_reduce(0, *given, NAMES[reduction], include_self=False)

    indices = random.integers(40, size=(60, 7))
    assert_same(acl.scatter_elements(data, indices, updates, **how), theirs(indices))
    rows = indices[:, :1]
    assert_same(acl.scatter(data, rows, updates, **how), theirs(rows))
    assert_same(acl.put_along_axis(data, rows, updates, 0, **how), theirs(rows))
