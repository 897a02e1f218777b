"""The convolutions mean what PyTorch's do."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import acl_py as acl

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("name", "src", "weight", "arguments"),
    [
        ("conv1d", (4, 19), (6, 2, 5), {"padding": "same", "dilation": 2, "groups": 2}),
        ("conv2d", (2, 3, 9, 8), (5, 3, 3, 2), {"stride": (2, 1), "padding": (1, 2)}),
        ("conv2d", (1, 20, 5, 21), (20, 1, 3, 3), {"padding": 1, "groups": 20}),
        ("conv3d", (2, 2, 4, 5, 6), (3, 2, 2, 3, 1), {"stride": 2, "dilation": (2, 1, 1)}),
        ("conv_transpose1d", (2, 4, 7), (4, 3, 8), {"stride": 4, "padding": 2, "groups": 2}),
        ("conv_transpose2d", (3, 4, 5), (3, 2, 3, 4), {"stride": (4, 6), "dilation": (2, 4)}),
        ("conv_transpose3d", (1, 2, 2, 3, 2), (2, 2, 3, 1, 2), {"stride": 2, "output_padding": 1}),
    ],
)
def test_a_function(name, src, weight, arguments):
    outputs = weight[1] * arguments.get("groups", 1) if "transpose" in name else weight[0]
    given = [RANDOM.standard_normal(shape, "float32") for shape in (src, weight, outputs)]
    expected = getattr(F, name)(*(torch.tensor(each).double() for each in given), **arguments)
    np.testing.assert_allclose(getattr(acl, name)(*given, **arguments), expected, atol=1e-5)
