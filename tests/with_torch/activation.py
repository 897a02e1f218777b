"""The activations mean what PyTorch's do, with the same arguments."""

import pytest
import torch

import acl_py as acl

PLAIN = ["relu", "elu", "sigmoid", "silu", "softplus", "gelu", "hardsigmoid", "hardswish"]
GIVEN = [("gelu", {"approximate": "tanh"}), ("leaky_relu", {"negative_slope": 0.3})]


@pytest.mark.parametrize(("name", "keywords"), [*((name, {}) for name in PLAIN), *GIVEN])
def test_an_activation(name, keywords):
    x = torch.linspace(-19, 19, 1001, dtype=torch.float64)
    wanted = getattr(torch.nn.functional, name)(x, **keywords)
    torch.testing.assert_close(getattr(acl, name)(x, **keywords), wanted, rtol=1e-14, atol=1e-14)
