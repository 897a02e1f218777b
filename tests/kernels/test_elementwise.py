"""Comparison, Copy, Where and Arithmetic: their shared loops, their rules and their corners."""

import itertools

import attrs
import numpy as np
import pyopencl as cl
import pytest

import acl_py as acl
from acl_py import TensorInfo
from acl_py.dtypes import ALL, FLOATS, NUMBERS
from acl_py.testing import assert_same_bits, check_config, check_kernel, hostile
from tests.support import rules_of

KINDS = [acl.ComparisonKernel, acl.CopyKernel, acl.WhereKernel, acl.ArithmeticKernel]
VARIANTS = [variant.name for variant in acl.ComparisonKernel.variants]
RELATIONS = ["greater", "greater_equal", "less", "less_equal", "equal", "not_equal"]
DIVISIONS = ["divide", "floor_divide", "remainder", "fmod"]

Comparison, Copy, Where, Arithmetic = (kind.config_type for kind in KINDS)


def run(kind, *inputs, to=None, device=None, variant=None, **attributes):
    tensors = [acl.Tensor.from_numpy(array, device=device) for array in inputs]
    dst = None if to is None else TensorInfo(inputs[0].shape, to)
    kernel = kind.configure(*(each.info for each in tensors), dst, **attributes, device=device)
    result = acl.Tensor.empty(kernel.config.dst, device=device)
    (kernel.with_variant(variant) if variant else kernel).run_op(*tensors, result)
    return result.numpy()


def corners(dtype):
    """Values at and beside each limit of every dtype, and where rounding ties."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    powers = (0, 1, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64)
    whole = [sign * (2**n + near) for n in powers for near in (-1, 0, 1) for sign in (1, -1)]
    whole += [65519, 65520, 2**60 + 2**36 + 1, 2**63 + 2**39 + 1]
    if dtype.kind != "f":
        limits = np.iinfo(dtype)
        return np.array([n for n in whole if limits.min <= n <= limits.max], dtype)
    limits = np.finfo(dtype)
    odd = [0.1, 0.5, 2.5, 2.0**-25, 1 + 2.0**-11, limits.tiny, limits.max, np.inf, np.nan]
    with np.errstate(all="ignore"):
        values = np.array([*map(float, whole), *odd, *np.negative(odd), -0.0], dtype)
        return np.concatenate([values, *(np.nextafter(values, end) for end in (-np.inf, np.inf))])


def pairs(dtype):
    """Each corner against each other, and random bits, which span all exponents."""
    random, values = np.random.default_rng(0), corners(dtype)
    noise = (
        np.frombuffer(random.bytes(2**18), dtype).reshape(2, -1) if dtype != "bool" else [[], []]
    )
    grid = np.meshgrid(values, values)
    return [
        np.concatenate([side.ravel(), np.array(more, dtype), hostile(random, (4096,), dtype)])
        for side, more in zip(grid, noise, strict=True)
    ]


def check_operation(kind, dtype, operation, device=None):
    lhs, rhs = pairs(dtype)
    result = run(kind, lhs, rhs, operation=operation, device=device)
    assert_same_bits(result, kind.reference(lhs, rhs, operation=operation))


def check_cast(source, target):
    values = np.concatenate([corners(source), pairs(source)[0][-(2**15) :]])
    expected = acl.CopyKernel.reference(values, np.empty(values.shape, target))
    assert_same_bits(run(acl.CopyKernel, values, to=target), expected)


def arrangements(dtype):
    """Two inputs and a dst's arrangement, for each path through the loops."""

    def info(*shape, **arrangement):
        return TensorInfo(shape, dtype, **arrangement)

    ragged = {"padding": ((0, 0), (1, 2))}
    backwards = {"strides": (-400, -2), "offset": 10_000}
    return [
        (info(40_001, offset=3), info(40_001, offset=6), {"offset": 1}),
        (info(19, 150, **ragged), info(150), {"padding": ((0, 0), (0, 1))}),
        (info(19, 1), info(1, 160), {}),
        (info(2, 136, 144), info(2, 136, 144, layout=(0, 2, 1)), {}),
        (info(141, 135, layout=(1, 0), offset=1), info(141, 135, **ragged), ragged),
        (info(3000, 3), info(3), {}),
        (info(19, 150, **backwards), info(), backwards),
    ]


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_each_loop_compares_every_arrangement(variant, dtype):
    for lhs, rhs, arrangement in arrangements(dtype):
        dst = TensorInfo(np.broadcast_shapes(lhs.shape, rhs.shape), "bool", **arrangement)
        check_config(Comparison(lhs, rhs, dst), variant=variant, parts=1 + (dtype == "float32"))


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_loop_takes_one_input_or_three_of_unequal_sizes(variant):
    for (x, y, arrangement), (mask, *_) in zip(*map(arrangements, ("int64", "bool")), strict=True):
        dst = TensorInfo(np.broadcast_shapes(x.shape, y.shape), "int64", **arrangement)
        check_config(Where(mask, x, y, dst), variant=variant)
        narrow = dst.replace(dtype="uint8")
        check_config(Copy(y.replace(dtype="uint8"), narrow), variant=variant, wide=True)


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_loop_keeps_the_promise(variant):
    attributes = {"operation": "greater"}
    check_kernel(
        acl.ComparisonKernel,
        variant=variant,
        dtypes=["float32"],
        attributes=attributes,
        examples=30,
    )


@pytest.mark.parametrize("shapes", [((600, 1), (1021,)), ((600, 1024), (1024,)), ((400_001,), ())])
def test_a_work_item_takes_several_rows_once_the_device_is_full(shapes, monkeypatch):
    monkeypatch.setattr("acl_py.kernels.core.plan._ITEMS_PER_UNIT", 16)
    config = Comparison(*(TensorInfo(shape, "float16", offset=1) for shape in shapes))
    check_config(config, variant="packs")
    kernel = acl.ComparisonKernel.from_config(config).with_variant("packs")
    assert kernel.explain().launches[0].global_size[0] < kernel.config.dst.size / 16 / 2


@pytest.mark.parametrize("width", [4099, 4104, 4224])
def test_long_rows_are_cut_where_a_cache_line_begins(width, monkeypatch):
    monkeypatch.setattr("acl_py.kernels.core.plan._ITEMS_PER_UNIT", 16)
    inputs = (TensorInfo(shape, "float16", offset=1) for shape in ((300, width), (width,)))
    config = Comparison(*inputs, TensorInfo((300, width), "bool", offset=77))
    check_config(config, variant="packs")


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_the_rules_refuse_what_the_reference_does(kind):
    report = check_kernel(kind, examples=0, near_misses=600)
    assert {rule.id for rule in kind.config_type.rules} <= set(report.sole_violations)


@pytest.mark.parametrize(
    ("profile", "dtype", "operation", "broken", "warned"),
    [
        ("acl", "int64", "less", [], []),
        ("acl", "bool", "less", ["acl.comparison.dtype"], []),
        ("acl", "float64", "less", [], ["acl.comparison.float64"]),
        ("ge", "bool", "greater", [], []),
        ("ge", "float32", "less", ["ge.comparison.operation"], []),
        ("cldnn", "float32", "greater", ["profile.not-modelled"], []),
    ],
)
def test_comparison_profiles(profile, dtype, operation, broken, warned):
    info = TensorInfo((2, 3), dtype)
    status = acl.ComparisonKernel.validate(info, info, operation=operation, profile=profile)
    assert (rules_of(status), [each.rule for each in status.warnings]) == (broken, warned)


@pytest.mark.parametrize("operation", ["and", "or"])
def test_any_non_zero_byte_is_true(operation):
    lhs, rhs = np.meshgrid(*[np.array([0, 1, 2, 127, 128, 255] * 8, np.uint8)] * 2)
    result = run(
        acl.ArithmeticKernel, lhs.view(bool), rhs.view(bool), variant="packs", operation=operation
    )
    assert_same_bits(result, getattr(np, f"logical_{operation}")(lhs, rhs))


def test_integer_division_never_traps():
    low = np.iinfo(np.int32).min
    lhs, rhs = np.array([[7, -7, 7, -7, 5, low, low], [2, 2, -2, -2, 0, 0, -1]], np.int32)
    expected = {
        "divide": [3, -3, -3, 3, 0, 0, low],
        "floor_divide": [3, -4, -4, 3, 0, 0, low],
        "remainder": [1, 1, -1, -1, 0, 0, 0],
        "fmod": [1, -1, 1, -1, 0, 0, 0],
    }
    for operation, values in expected.items():
        assert run(acl.ArithmeticKernel, lhs, rhs, operation=operation).tolist() == values
        check_operation(acl.ArithmeticKernel, "int32", operation)


@pytest.mark.parametrize("operation", DIVISIONS)
def test_float_division_is_exact(operation):
    check_operation(acl.ArithmeticKernel, "float32", operation)


@pytest.mark.parametrize("operation", ["fmod", "remainder"])
def test_a_remainder_is_exact_where_the_quotient_rounds_to_a_whole_or_half(operation):
    random = np.random.default_rng(0)
    divisors = np.ldexp(random.uniform(-1, 1, 4096), random.integers(-140, 100, 4096))
    halves = random.integers(-(2**25), 2**25, 4096) >> random.integers(0, 25, 4096)
    rhs = np.tile(divisors.astype("float32"), (3, 1))
    lhs = (rhs * (halves / 2)).astype("float32")
    lhs[:2] = np.nextafter(lhs[:2], np.float32([[-np.inf], [np.inf]]))
    result = getattr(acl, operation)(lhs, rhs)
    np.testing.assert_array_equal(result.view("u4"), getattr(np, operation)(lhs, rhs).view("u4"))


def test_a_float_saturates_as_an_integer():
    values = np.array([np.nan, np.inf, -np.inf, 2.0**31, -3e9, 2.9, -2.9], np.float32)
    high, low = 2**31 - 1, -(2**31)
    assert run(acl.CopyKernel, values, to="int32").tolist() == [0, high, low, high, low, 2, -2]
    check_cast("float64", "uint64")


def test_float64_rounds_once_to_float16():
    tie = 1 + 2.0**-11
    result = run(acl.CopyKernel, np.array([tie, tie + 2.0**-40]), to="float16")
    assert result.tolist() == [1, 1 + 2.0**-10]
    check_cast("float64", "float16")


def test_a_device_without_float64_is_still_exact_or_refuses():
    device = acl.Device.from_queue(cl.CommandQueue(acl.Device.default().context))
    device._info = attrs.evolve(device.info, kind="gpu", float64=False, ptx=0)
    check_operation(acl.ArithmeticKernel, "float32", "divide", device)
    check_operation(acl.ComparisonKernel, "float64", "greater_equal", device)

    device._info = attrs.evolve(device.info, subnormals=False)
    refusals = {
        ("float64", "float64"): [],
        ("float64", "bool"): [],
        ("float32", "int64"): [],
        ("int64", "float64"): ["device.float64"],
        ("float64", "float32"): ["device.float64", "device.subnormals"],
    }
    for dtypes, broken in refusals.items():
        infos = (TensorInfo((2,), dtype) for dtype in dtypes)
        assert rules_of(acl.CopyKernel.validate(*infos, device=device)) == broken


@pytest.mark.long
@pytest.mark.parametrize("source", ALL, ids=str)
def test_casts(source):
    for target in ALL if source.kind == "f" else map(np.dtype, ("float16", "float32", "int16")):
        check_cast(source, target)


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [*FLOATS, "int8", "uint64"], ids=str)
def test_arithmetic(dtype):
    for operation in ("add", "subtract", "multiply", *DIVISIONS):
        check_operation(acl.ArithmeticKernel, dtype, operation)


@pytest.mark.slow
def test_relations():
    cases = [("float16", name) for name in RELATIONS]
    for dtype, operation in (*cases, *zip(NUMBERS, itertools.cycle(RELATIONS))):
        check_operation(acl.ComparisonKernel, dtype, operation)


def every_half():
    return np.arange(2**16, dtype="uint16").view("float16")


@pytest.mark.parametrize("variant", ["blocks", "general"])
def test_every_half_widens_and_every_tie_narrows(variant):
    halves = every_half()
    finite = np.append(halves[:0x7C00].astype("float32"), np.float32(2**16))
    ties = ((finite[:-1] + finite[1:]) / 2).view("uint32")
    beyond = np.uint32([1, 0x7F7FFFFF, 0x7F800000, 0x7F800001, 0x7FC00000, 0x7FFFFFFF])
    sizes = np.concatenate([beyond, finite.view("uint32"), ties - 1, ties, ties + 1])
    floats = np.concatenate([sizes, sizes | np.uint32(2**31)]).view("float32")
    for values, target in ((halves, "float32"), (floats, "float16")):
        expected = acl.CopyKernel.reference(values, np.empty(values.shape, target))
        assert_same_bits(run(acl.CopyKernel, values, to=target, variant=variant), expected)


@pytest.mark.parametrize("operation", ["add", "subtract", "multiply", "divide", "prelu"])
def test_vectors_of_halves_and_the_rest_of_their_rows(operation):
    rhs = corners("float16")
    lhs = np.resize(every_half(), (2**16 + 1, 1))
    for operands in ((lhs.T, rhs[:, None]), (lhs[::61], rhs[None, :75])):
        result = run(acl.ArithmeticKernel, *operands, variant="blocks", operation=operation)
        assert_same_bits(result, acl.ArithmeticKernel.reference(*operands, operation=operation))


@pytest.mark.parametrize("dtype", ["int32", "uint32"])
def test_an_integer_quotient_is_exact_beside_a_multiple(dtype):
    random, top = np.random.default_rng(0), np.iinfo(dtype).max
    rhs = np.maximum(1, random.integers(0, top, 4096) >> random.integers(0, 32, 4096))
    operands = [each.astype(dtype) for each in (top // rhs * rhs + [[-1], [0], [1]], rhs)]
    result = run(acl.ArithmeticKernel, *operands, variant="blocks", operation="floor_divide")
    assert_same_bits(result, np.floor_divide(*operands))


@pytest.mark.parametrize("shape", [(3000, 3), (19, 150), (2, 40_001)])
def test_one_element_fills_any_arrangement(shape):
    for arrangement in ({"offset": 1}, {"padding": ((0, 0), (1, 2))}, {"layout": (1, 0)}):
        dst = TensorInfo(shape, "float16", **arrangement)
        check_config(Copy(TensorInfo((), "float32"), dst), variant="blocks")
