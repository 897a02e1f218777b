"""The convolutions: their order of additions, their refusals and their memory."""

import attrs
import numpy as np
import pytest

import acl_py as acl
from acl_py import ConvolutionKernel, TransposedConvolutionKernel
from acl_py import TensorInfo as Info
from acl_py.kernels.core.job import Job
from acl_py.kernels.core.selector import preference, weigh, write_plan
from acl_py.testing import assert_same_bits
from tests.support import rules_of

RANDOM = np.random.default_rng(0)
SRC, WEIGHT = Info((1, 4, 6, 6), "F32"), Info((4, 4, 3, 3), "F32")


def normal(*shape):
    return RANDOM.standard_normal(shape, "float32")


def test_it_is_the_dot_product_over_the_window_with_channels_innermost():
    src, weight, bias = normal(2, 40, 5, 6), normal(7, 40, 3, 3), normal(7)
    padded = np.pad(src, [(0, 0), (0, 0), (1, 0), (2, 1)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (2, 3))[:, :, :, ::2]
    rows = windows.transpose(0, 2, 3, 4, 5, 1).reshape(2, 4, 4, 360)
    product = acl.matmul(rows, weight.transpose(2, 3, 1, 0).reshape(360, 7), bias=bias)
    result = acl.conv2d(src, weight, bias, (1, 2), [(1, 0), (2, 1)])
    assert_same_bits(result, product.transpose(0, 3, 1, 2))
    assert_same_bits(acl.conv2d(src[1], weight, bias, (1, 2), [(1, 0), (2, 1)]), result[1])


def test_padding_is_a_term_and_a_tap_of_another_phase_is_not():
    ones, weight = np.ones((1, 1, 1, 2), "float32"), np.float32([[[[np.inf, 1, 2]]]])
    expected = np.float32([[[[np.nan, np.inf]]]])
    assert_same_bits(acl.conv2d(ones, weight, padding="same"), expected)
    result = acl.conv_transpose2d(ones, weight, [0.5], stride=(1, 2))
    assert_same_bits(result.astype("f4"), np.float32([[[[np.inf, 1.5, np.inf, 1.5, np.nan]]]]))


def test_places_that_no_tap_reaches_get_the_bias():
    src, weight = np.float32([[[[1, 2]]]]), np.float32([[[[10]]]])
    result = acl.conv_transpose2d(src, weight, 0.5, stride=(1, 3), output_padding=(0, 1))
    assert result.ravel().tolist() == [10.5, 0.5, 0.5, 20.5, 0.5]


def test_quantised_padding_holds_the_zero_point():
    src, weight = np.uint8([[[130, 131]]]), np.int8([[[1, 2, 3]], [[5, 5, 5]]])
    result = acl.quantized_conv(src, weight, padding=1, input_zero=128, weight_zero=[0, 4])
    assert_same_bits(result, np.int32([[[13, 8], [5, 5]]]))


@pytest.mark.parametrize(
    ("kernel", "infos", "attributes", "rules"),
    [
        (ConvolutionKernel, (SRC, WEIGHT), {"dilation": 3}, ["window-fit"]),
        (ConvolutionKernel, (SRC, WEIGHT), {"stride": (1, 0)}, ["stride-range"]),
        (ConvolutionKernel, (SRC, WEIGHT), {"groups": 3}, ["output-groups", "input-groups"]),
        (ConvolutionKernel, (SRC, WEIGHT), {"groups": 0}, ["groups-range"]),
        (ConvolutionKernel, (SRC, WEIGHT), {"groups": 2}, ["weight-channels"]),
        (ConvolutionKernel, (SRC, Info((4, 4, 3), "F32")), {}, ["weight-rank"]),
        (ConvolutionKernel, (SRC, WEIGHT), {"pad_after": 2**31 - 7}, ["dst-size"]),
        (TransposedConvolutionKernel, (SRC, WEIGHT), {"stride": 2**30}, ["full-size"]),
        (TransposedConvolutionKernel, (SRC, WEIGHT), {"pad_before": 9}, ["pads-fit"]),
    ],
)
def test_bad_input_is_a_violation(kernel, infos, attributes, rules):
    status = kernel.validate(*infos, **attributes)
    assert [rule.partition(".")[2] for rule in rules_of(status)] == rules
    assert all(each.validate() for each in status.suggest())


def test_a_dynamic_batch_and_length_flow_through():
    src = Info((None, 4, 6, None), "F32")
    assert ConvolutionKernel.validate(src, WEIGHT).config.resolved().dst.shape == (None, 4, 4, None)


@pytest.mark.parametrize("kind", ["gpu", "cpu"])
@pytest.mark.parametrize(("batch", "window"), [(1, 3), (32, 3), (8, 15)])
def test_scratch_memory_is_less_than_the_windows_would_take(kind, batch, window):
    src, weight = Info((batch, 64, 56, 56), "F32"), Info((64, 64, window, window), "F32")
    config = ConvolutionKernel.validate(src, weight).config.resolved()
    device = attrs.evolve(acl.Device.default().info, kind=kind, compute_units=4)
    job = Job(config, device, False, 256)
    chosen = preference(weigh(ConvolutionKernel.variants, job))[0].variant
    assert chosen.suits == kind
    assert sum(write_plan(chosen, (), job).commands().scratch) < 2 * (src.nbytes + weight.nbytes)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variant", "groups", "outputs"), [("tiles", 1, 72), ("depthwise", 36, 36)]
)
def test_a_variant_in_quads_over_several_tiles_and_blocks(variant, groups, outputs):
    arrays = normal(2, 36, 9, 9), normal(outputs, 36 // groups, 3, 3), normal(outputs)
    how = {"pad_before": 1, "pad_after": 1, "groups": groups}
    src = acl.Tensor.from_numpy(arrays[0], Info(arrays[0].shape, "F32", layout="nhwc"))
    dst = acl.Tensor.empty(Info((2, outputs, 9, 9), "F32", layout="nhwc"))
    tensors = src, *map(acl.Tensor.from_numpy, arrays[1:]), dst
    infos, constants = (each.info for each in tensors), {"weight": tensors[1]}
    kernel = ConvolutionKernel.configure(*infos, **how, constants=constants)
    kernel.with_variant(variant).run_op(*tensors)
    assert_same_bits(dst.numpy(), ConvolutionKernel.reference(*arrays, **how))


def channels_last(kernel, variant, arrays, **how):
    """The result on images with their channels last, and the names of the launches."""
    last = Info(arrays[0].shape, arrays[0].dtype, layout="nhwc")
    tensors = [acl.Tensor.from_numpy(arrays[0], last), *map(acl.Tensor.from_numpy, arrays[1:])]
    infos = [each.info for each in tensors]
    dst = kernel.validate(*infos, **how).config.resolved().dst.replace(layout="nhwc")
    forced = kernel.configure(*infos, dst=dst, **how).with_variant(variant)
    forced.run_op(*tensors, result := acl.Tensor.empty(dst))
    return result.numpy(), [each.kernel for each in forced.explain().launches]


@pytest.mark.parametrize(("groups", "multiplier"), [(16, 1), (37, 1), (19, 2)])
def test_depthwise_vectors_run_across_any_number_of_groups(groups, multiplier):
    outputs = groups * multiplier
    arrays = normal(2, groups, 7, 9), normal(outputs, 1, 3, 3), normal(outputs)
    arrays[1][3, 0, 0, 0] = np.inf  # which makes a NaN of padding
    how = {"pad_before": 1, "pad_after": (0, 2), "stride": (2, 1), "groups": groups}
    result, launches = channels_last(ConvolutionKernel, "lines", arrays, **how)
    assert launches[-1] == "across"
    assert_same_bits(result, ConvolutionKernel.reference(*arrays, **how))


def test_quantised_vectors_across_groups_have_each_groups_zero_point():
    src, weight = (RANDOM.integers(-128, 128, s, "int8") for s in [(1, 21, 5, 5), (21, 1, 3, 3)])
    arrays = src, weight, np.arange(21, dtype="int32"), np.int8(-7), weight[:, 0, 0, 1]
    how, kernel = {"pad_before": 1, "pad_after": 1, "groups": 21}, acl.QuantizedConvolutionKernel
    result, launches = channels_last(kernel, "lines", arrays, **how)
    assert launches[-1] == "across"
    assert_same_bits(result, kernel.reference(*arrays, **how))


@pytest.mark.parametrize(("channels", "window"), [(3, 3), (40, 3), (300, 1)])
def test_rows_are_read_in_place_beside_those_that_meet_padding(channels, window):
    arrays = normal(1, channels, 4, 20), normal(35, channels, window, window)
    result, _ = channels_last(ConvolutionKernel, "panels", arrays, pad_before=1)
    assert_same_bits(result, ConvolutionKernel.reference(*arrays, pad_before=1))


@pytest.mark.parametrize("activation", [None, "relu", "clip"])
def test_whole_vectors_get_the_epilogues_bits(activation):
    special = [0.0, -0.0, 1e-45, -1e-45, -2, 7, np.inf, -np.inf, np.nan, -np.nan]
    arrays = np.float32([[[[1, -1, 0]]]]), np.resize(np.float32(special), (35, 1, 1, 1))
    bounds = [(0, 6), (-0.0, 0.0), (-3, -0.0), (2, 1), (np.nan, 1), (-np.inf, np.nan)]
    for parameters in bounds if activation == "clip" else [()]:
        epilogue = activation and acl.Epilogue(activation, *parameters)
        result, _ = channels_last(ConvolutionKernel, "panels", arrays, epilogue=epilogue)
        assert_same_bits(result, ConvolutionKernel.reference(*arrays, epilogue=epilogue))
