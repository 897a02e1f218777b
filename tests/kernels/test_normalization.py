"""The three normalisation kernels. tests/with_torch compares their functions with PyTorch's."""

import numpy as np
import pytest

import acl_py as acl
from acl_py import BatchNormKernel, LocalResponseNormKernel, NormalizationKernel
from acl_py import TensorInfo as Info
from acl_py.testing import assert_same_bits
from tests.kernels.row_wise import HELD_ROWS, LONG_ROWS, check_variants, normal
from tests.support import rules_of

IMAGES = Info((None, 6, 5, 5), "F32")


@pytest.mark.slow
@pytest.mark.parametrize(("shape", "axes"), LONG_ROWS + HELD_ROWS)
def test_every_variant_takes_long_rows_in_place(shape, axes):
    given = normal(*shape), normal(shape[-1]), normal(*shape[:-1], 1)
    check_variants(NormalizationKernel, *given, axes=axes, in_place=True)


def test_the_variance_is_taken_about_the_mean():
    src, weight = normal(3, 4, 16).round() + 9000, normal(16)
    exact = src.astype("float64")
    exact = (exact - exact.mean((1, 2), keepdims=True)) / exact.std((1, 2), keepdims=True)
    np.testing.assert_allclose(acl.layer_norm(src, (4, 16), weight), exact * weight, atol=1e-5)
    assert_same_bits(acl.group_norm(src, 1), acl.layer_norm(src, (4, 16)))


def test_a_group_is_of_neighbouring_channels_which_each_have_a_weight():
    src, weight, bias = normal(2, 6, 5, 7), normal(6), -normal(6)
    for result, rows in (
        (acl.group_norm(src, 2, weight, bias), (2, 2, 105)),
        (acl.instance_norm(src, weight=weight, bias=bias), (2, 6, 35)),
    ):
        plain = NormalizationKernel.reference(src.reshape(rows)).reshape(src.shape)
        assert_same_bits(result, plain * weight[:, None, None] + bias[:, None, None])


def test_a_norm_divides_exactly_and_leaves_zeros_alone():
    src = np.float32([[3, -4], [0, 0]])
    for operation, norm in (("l2", 5), ("l1", 7)):
        result = NormalizationKernel.reference(src, operation=operation, epsilon=0)
        assert_same_bits(result, src / np.float32(norm))


def test_a_vector_has_one_channel_for_batch_norm():
    given = map(np.float32, ([1, 3, 7], [3], [4], [10], [1]))
    assert BatchNormKernel.reference(*given, epsilon=0).tolist() == [-9, 1, 21]


@pytest.mark.parametrize(("side", "sums"), [("after", [5, 20, 16]), ("before", [1, 5, 20])])
def test_an_even_window_is_longer_on_one_side(side, sums):
    src, attributes = np.float32([[1, 2, 4]]), {"size": 2, "alpha": 2, "beta": 1, "k": 0}
    result = LocalResponseNormKernel.reference(src, longer_side=side, **attributes)
    np.testing.assert_allclose(result, src / sums, rtol=1e-6)


@pytest.mark.slow
def test_a_long_window_is_added_in_order():
    """Intel's CPU runtime would vectorise this sum."""
    check_variants(LocalResponseNormKernel, normal(1000, 232, dtype="float16"), size=31, alpha=9.0)


@pytest.mark.parametrize(
    ("kind", "infos", "attributes", "rule"),
    [
        (NormalizationKernel, [], {"operation": "group", "groups": 4}, "groups-divide"),
        (NormalizationKernel, [], {"operation": "group", "groups": 0}, "groups-range"),
        (NormalizationKernel, [], {"operation": "instance", "axes": (2,)}, "axes-unused"),
        (NormalizationKernel, [], {"epsilon": np.nan}, "epsilon-range"),
        (NormalizationKernel, [(6,)], {}, "weight-shape"),
        (NormalizationKernel, [(6,), (5,)], {"operation": "instance"}, "bias-shape"),
        (BatchNormKernel, [(6,), (6, 1, 1)], {}, "variance-shape"),
        (LocalResponseNormKernel, [], {"size": 0}, "size-range"),
        (LocalResponseNormKernel, [], {"size": 2**70}, "size-limit"),
    ],
)
def test_a_refusal_has_a_repair(kind, infos, attributes, rule):
    status = kind.validate(IMAGES, *(Info(shape, "F32") for shape in infos), **attributes)
    assert rules_of(status) == [f"{kind.config_type.op}.{rule}"]
    assert status.suggest()


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("layer_norm", {"normalized_shape": 3}, r"last sizes of \(2, 3, 4\), got 3"),
        ("rms_norm", {"normalized_shape": ()}, "one or more of the last sizes"),
        ("normalize", {"p": 3}, "p must be 1 or 2"),
        ("batch_norm", {"running_mean": None, "running_var": None}, "both needed"),
        ("batch_norm", {"running_mean": 0, "running_var": 1, "training": True}, "inference only"),
        ("instance_norm", {"running_mean": normal(3)}, "cannot be updated"),
    ],
)
def test_the_functions_name_a_mistake(name, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(acl, name)(normal(2, 3, 4), **arguments)
