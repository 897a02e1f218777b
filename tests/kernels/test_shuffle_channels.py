import attrs
import numpy as np
import pytest

import acl_py as acl
from acl_py import ShuffleChannelsKernel as Shuffle
from acl_py import TensorInfo as Info
from acl_py.kernels import Job
from acl_py.kernels.core import selector
from acl_py.testing import Guarded, assert_same_bits, check_config, check_kernel
from tests.support import rules_of

NCHW = Info((2, 6, 3, 4), "float32")
WIDTHS = ["int8", "float32", *(pytest.param(x, marks=pytest.mark.slow) for x in ("f2", "uint64"))]


def check(src, dst, *, wide=False, local_size=None, **attributes):
    """Force every variant that can run, and return their names."""
    kernel = Shuffle.configure(src, dst, **attributes)
    capable = kernel.explain().capable
    for variant in capable:
        check_config(kernel.config, variant=variant, wide=wide, local_size=local_size)
    return set(capable)


def test_the_reference_interleaves_the_groups():
    assert Shuffle.reference(np.arange(6), group=2, axis=0).tolist() == [0, 3, 1, 4, 2, 5]
    assert Shuffle.reference([[0, 1, 2, 3, 4, 5]], group=3).tolist() == [[0, 2, 4, 1, 3, 5]]


@pytest.mark.parametrize("variant", [variant.name for variant in Shuffle.variants])
def test_each_variant_on_any_arrangement_and_window(variant):
    report = check_kernel(Shuffle, variant=variant, dtypes=["int8", "float32"], examples=50)
    assert report.variants[variant] >= 10


def test_the_rules_agree_with_the_reference():
    assert check_kernel(Shuffle, examples=0, near_misses=300).outcomes["refused"]


@pytest.mark.parametrize("dtype", WIDTHS)
@pytest.mark.parametrize("row", [16, 17, 31, 49, 130])
def test_rows_are_realigned_at_any_alignment(dtype, row):
    info = Info((5, 6, row), dtype)
    for src_offset, dst_offset in [(0, 0), (1, 0), (3, 7), (0, 15)]:
        src, dst = info.replace(offset=src_offset), info.replace(offset=dst_offset)
        assert "realign" in check(src, dst, group=2)


@pytest.mark.parametrize("dtype", WIDTHS)
@pytest.mark.parametrize(
    ("shape", "group", "axis"),
    [
        ((601, 116), 2, 1),  # several periods, and a part of one
        ((601, 116), 58, 1),
        ((37, 44), 4, 1),
        ((37, 44), 11, 1),
        ((3, 35 * 37), 35, 1),  # more than one block of a plane
        ((2 * 20_001,), 2, 0),  # one plane, for several cores
        ((2 * 20_001,), 20_001, 0),
        ((40_001,), 1, 0),
        ((300, 12, 2), 3, 1),
        ((300, 12, 6), 3, 1),
        ((70, 12, 48), 3, 1),
    ],
)
def test_dense_shapes(dtype, shape, group, axis):
    info = Info(shape, dtype)
    check(info, info, group=group, axis=axis)


@pytest.mark.parametrize("layouts", [("nchw", "nhwc"), ("nhwc", "nchw"), ("yxfb", "nhwc")])
def test_src_and_dst_may_differ_in_layout(layouts):
    src, dst = (Info((3, 70, 5, 9), "float32", layout=name) for name in layouts)
    assert "transpose" in check(src, dst, group=2)


@pytest.mark.parametrize("row", [3, 4, 7, 8, 15, 16, 31, 32, 64, 65, 129])
def test_padded_rows_of_each_length_class(row):
    info = Info((70, 4, row), "int8", padding=[(0, 0), (0, 0), (1, 2)])
    check(info, info, group=2)


def test_rank_8_with_no_two_axes_contiguous():
    info = Info((2, 2, 2, 6, 2, 2, 2, 2), "int8", padding=[(0, 1)] * 8)
    check(info, info, group=2, axis=3)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"wide": True}, {"local_size": 7}])
def test_wide_offsets_and_an_odd_local_size(options):
    info = Info((40, 6, 49), "int8")
    assert "realign" in check(info, info, group=2, **options)
    check(Info(info.shape, "int8", strides=(-294, 49, -1), offset=11514), info, group=3, **options)


@pytest.mark.parametrize(
    ("variant", "src", "layout", "group"),
    [
        ("general", Info((64, 256, 56, 56), "float32"), "nchw", 4),
        ("realign", Info((64, 464, 7, 7), "int8"), "nchw", 2),
        ("transpose", Info((64, 256, 56, 56), "float32"), "nhwc", 4),
        ("general", Info((64, 116, 28, 28), "float16", layout="nhwc"), "nhwc", 2),
        ("general", Info((64, 116, 28, 28), "float16", layout="nhwc"), "nhwc", 58),
    ],
)
def test_what_a_gpu_chooses(variant, src, layout, group):
    gpu = attrs.evolve(acl.Device.default().info, kind="gpu", compute_units=100)
    job = Job(Shuffle.config_type(src, src.replace(layout=layout), group=group), gpu, False, 256)
    assert selector.preference(selector.weigh(Shuffle.variants, job))[0].variant.name == variant


def test_a_window_never_cuts_the_shuffled_axis():
    kernel = Shuffle.configure(Info((1, 64), "float32"), group=2, axis=-1)
    assert kernel.window.split(4) == (kernel.window,)
    src, dst = Guarded(kernel.config.src), Guarded(kernel.config.dst)
    with pytest.raises(acl.ValidationError) as refusal:
        kernel.run_op(src.tensor, dst.tensor, window=acl.Window([(0, 1), (0, 32)]))
    assert rules_of(refusal) == ["run.window"]
    dst.assert_unchanged()


def test_new_shapes_compile_nothing():
    kernel = Shuffle.configure(Info((None, None, None), "float32"), group=2)
    programs = kernel.device._queue.programs
    compiled = len(programs)
    for n in range(100):
        values = np.arange((1 + n % 3) * (2 + n % 7 * 2) * (1 + n), dtype="float32")
        values = values.reshape(1 + n % 3, -1, 1 + n)
        src = acl.Tensor.from_numpy(values)
        dst = acl.Tensor.empty(src.info)
        kernel.run_op(src, dst)
        assert_same_bits(dst.numpy(), Shuffle.reference(values, group=2))
    assert len(programs) == compiled


def test_a_dynamic_axis_is_decided_by_run_op():
    info = Info((2, None), "float32")
    status = Shuffle.validate(info, group=4)
    assert status
    assert "shuffle_channels.group-divides" in [each.rule for each in status.deferred]
    tensors = [acl.Tensor.empty(Info((2, 6), "float32")) for _ in range(2)]
    with pytest.raises(acl.ValidationError) as refusal:
        Shuffle.configure(info, group=4).run_op(*tensors)
    assert rules_of(refusal) == ["shuffle_channels.group-divides"]


def test_dst_is_inferred_in_the_layout_of_src_without_its_padding():
    src = NCHW.replace(layout="nhwc", padding=[(0, 0), (0, 2), (0, 0), (0, 0)], offset=3)
    assert Shuffle.validate(src, group=2).config.resolved().dst == NCHW.replace(layout="nhwc")


@pytest.mark.parametrize(
    ("rule", "src", "attributes"),
    [
        ("group", NCHW, {"group": 2.0}),
        ("group", NCHW, {"group": True}),
        ("group-positive", NCHW, {"group": 0}),
        ("group-positive", NCHW, {"group": -2}),
        ("group-divides", NCHW, {"group": 4}),
        ("group-divides", NCHW, {"group": 2**70}),
        ("axis", NCHW, {"group": 2, "axis": "feature"}),
        ("axis-range", NCHW, {"group": 2, "axis": 4}),
        ("axis-range", NCHW, {"group": 2, "axis": -5}),
        ("axis-range", Info((), "float32"), {"group": 1, "axis": 0}),
    ],
)
def test_validate_and_the_reference_refuse_alike(rule, src, attributes):
    assert rules_of(Shuffle.validate(src, **attributes)) == [f"shuffle_channels.{rule}"]
    with pytest.raises(ValueError, match=r"group|axis"):
        Shuffle.reference(np.zeros(src.shape, src.dtype), **attributes)


@pytest.mark.parametrize(
    ("rule", "src", "dst", "attributes"),
    [
        ("shuffle_channels.dst-shape", NCHW, NCHW.replace(shape=(2, 6, 4, 3)), {}),
        ("shuffle_channels.dst-dtype", NCHW, NCHW.replace(dtype="int32"), {}),
        ("acl.shuffle_channels.rank", Info((2, 6, 3), "float32"), None, {}),
        ("acl.shuffle_channels.axis", NCHW, None, {"axis": 3}),
        ("acl.shuffle_channels.layout", NCHW.replace(layout="yxfb"), None, {}),
        ("acl.shuffle_channels.group", NCHW, None, {"group": 1}),
        ("acl.shuffle_channels.group", NCHW, None, {"group": 6}),
        ("acl.shuffle_channels.dtype", NCHW.replace(dtype="bool"), None, {}),
        ("acl.shuffle_channels.shape", NCHW, NCHW.replace(layout="nhwc"), {}),
        ("acl.view", NCHW.view(np.s_[::-1]), NCHW, {}),
        ("openvino.shuffle_channels.dtype", NCHW.replace(dtype="int32"), None, {}),
        ("openvino.shuffle_channels.rank", Info((1, 2, 3, 4, 5), "int8"), None, {}),
        ("cldnn.shuffle_channels.dtype", NCHW.replace(dtype="int8"), None, {}),
        ("cldnn.shuffle_channels.layout", NCHW, NCHW.replace(layout="nhwc"), {}),
    ],
)
def test_each_rule_can_be_the_only_violation(rule, src, dst, attributes):
    owner, attributes = rule.partition(".")[0], {"group": 2} | attributes
    profile = None if owner == "shuffle_channels" else owner
    assert rules_of(Shuffle.validate(src, dst, **attributes, profile=profile)) == [rule]
    assert bool(Shuffle.validate(src, dst, **attributes)) == (profile is not None)


def test_acl_warns_of_layouts_that_it_cannot_tell_apart():
    cube = Info((1, 4, 4, 4), "float32")
    status = Shuffle.validate(cube, cube.replace(layout="nhwc"), group=2, axis=-3, profile="acl")
    assert status
    assert [each.rule for each in status.warnings] == ["acl.shuffle_channels.mixed-layouts"]
    assert not Shuffle.validate(cube, cube, group=2, profile="acl").warnings


def test_the_function_returns_the_kind_that_it_was_given():
    values = np.arange(24, dtype=">f4").reshape(2, 6, 2)
    expected = Shuffle.reference(values, group=3)
    tensor = acl.Tensor.from_numpy(values)
    assert_same_bits(acl.shuffle_channels(values, group=3), expected)
    assert_same_bits(acl.shuffle_channels(tensor, group=3).numpy(), expected)
    assert_same_bits(acl.shuffle_channels(tensor.to_pyopencl(), group=3).get(), expected)
    assert acl.shuffle_channels([1, 2, 3, 4], group=2, axis=0).tolist() == [1, 3, 2, 4]


def test_out_may_overlap_src():
    values = np.arange(3 * 600, dtype="float32").reshape(3, 600)
    tensor = acl.Tensor.from_numpy(values)
    assert acl.shuffle_channels(tensor, group=2, out=tensor) is tensor
    assert_same_bits(tensor.numpy(), Shuffle.reference(values, group=2))
    acl.shuffle_channels(tensor[:2], group=300, out=tensor[1:])
    assert_same_bits(tensor.numpy()[1:], values[:2])
    assert acl.shuffle_channels(values, group=2, out=values) is values
    assert values[0, :4].tolist() == [0, 300, 1, 301]
