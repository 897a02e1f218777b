"""Softmax and the normalisations against PyTorch's in float64, with the same arguments."""

import pytest
import torch
from torch.nn import functional

import acl_py as acl

torch.manual_seed(0)
SRC = torch.randn(2, 6, 5, 40) * 2 + 1
PLANE, (MEAN, VARIANCE, WEIGHT, BIAS) = torch.randn(5, 40), torch.rand(4, 6) + 0.5


@pytest.mark.parametrize(
    ("name", "src", "arguments"),
    [
        ("softmax", SRC, (1,)),
        ("log_softmax", SRC, (-1,)),
        ("layer_norm", SRC, ((5, 40), PLANE, -PLANE, 0.1)),
        ("layer_norm", SRC, ([40], None, PLANE[0])),
        ("rms_norm", SRC / 3000, ((5, 40), PLANE, 2.0**-23)),
        ("group_norm", SRC, (3, WEIGHT, BIAS)),
        ("instance_norm", SRC, (None, None, WEIGHT)),
        ("instance_norm", SRC, (MEAN, VARIANCE, WEIGHT, BIAS, False)),
        ("batch_norm", SRC, (MEAN, VARIANCE, None, BIAS, False, 0.5, 0.1)),
        ("normalize", SRC, ()),
        ("normalize", SRC, (1, (0, 2), 20.0)),
        ("local_response_norm", SRC, (4, 2.0, 0.6, 1.5)),
        ("local_response_norm", SRC, (9,)),
    ],
)
def test_a_function_gives_pytorchs_result(name, src, arguments):
    wide = [each.double() if torch.is_tensor(each) else each for each in (src, *arguments)]
    expected = getattr(functional, name)(*wide).float()
    torch.testing.assert_close(getattr(acl, name)(src, *arguments), expected, rtol=1e-6, atol=1e-6)


def test_rms_norm_has_pytorchs_default_epsilon():
    small = SRC / 3000
    torch.testing.assert_close(acl.rms_norm(small, [40]), functional.rms_norm(small, [40]))


def test_a_dtype_may_be_pytorchs():
    expected = functional.softmax(SRC, 0, dtype=torch.float64)
    torch.testing.assert_close(acl.softmax(SRC, 0, dtype=torch.float64), expected)
    with pytest.raises(TypeError, match=r"unsupported dtype torch\.bfloat16"):
        acl.softmax(SRC, 0, dtype=torch.bfloat16)
