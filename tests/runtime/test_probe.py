"""The probe finds what a device gets wrong, whatever its flags say, and asks only once."""

import attrs
import numpy as np
import pyopencl as cl
import pytest

import acl_py as acl
from acl_py.cli import main
from acl_py.runtime import binaries, discovery, probe
from acl_py.runtime.commands import Build
from tests.support import rules_of

FLAGS = {"subnormals": False, "inexact": ("float32 fma",)}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    acl.Device.default()
    monkeypatch.setattr(binaries, "cache_dir", lambda: tmp_path)
    return tmp_path / "probes"


def reopened():
    context = cl.Context(acl.Device.default().context.devices)
    return acl.Device.from_queue(cl.CommandQueue(context))


def replace(monkeypatch, *edits):
    source = Build.source

    def edited(build):
        text = source(build)
        for right, wrong in edits:
            assert right in text
            text = text.replace(right, wrong)
        return text

    monkeypatch.setattr(Build, "source", edited)


def refusals(kernel, dtype, device, **attributes):
    info = acl.TensorInfo((2, 2), dtype)
    return rules_of(kernel.validate(info, info, **attributes, device=device))


@pytest.mark.parametrize("size", [4, 8])
def test_the_answers_from_fractions_are_numpys(size):
    form = probe._Format(size)
    cases = list(probe._operands(form))
    a, b, c = np.array([[*map(form.bits, case)] for case in cases], f"u{size}").view(f"f{size}").T
    ours = [[*map(form.bits, (a + c, a * b, a / b, probe._root(a)))] for a, b, c in cases]
    assert np.stack([a + c, a * b, a / b, np.sqrt(a)], axis=1).view(f"u{size}").tolist() == ours


def test_a_sound_device_passes_whatever_its_flags_say(monkeypatch):
    describe = discovery.describe
    monkeypatch.setattr(discovery, "describe", lambda each: attrs.evolve(describe(each), **FLAGS))
    device = reopened()
    assert (device.info.subnormals, device.info.inexact) == (True, ())


def test_a_device_that_flushes_is_refused_only_where_it_would_differ(monkeypatch):
    flush = "(fabs(x) < (SIZE == 8 ? DBL_MIN : FLT_MIN) ? 0 : (x))"
    replace(
        monkeypatch, ("kernel void probe", f"#define to_bits(x) to_bits{flush}\nkernel void probe")
    )
    device = reopened()
    assert (device.info.subnormals, device.info.inexact) == (False, ("float64 subnormals",))
    for dtype, broken in (("float64", True), ("float32", True), ("float16", False)):
        found = refusals(acl.ArithmeticKernel, dtype, device, operation="divide")
        assert found == ["device.subnormals"] * broken
    assert refusals(acl.ComparisonKernel, "float64", device) == []


def test_an_unfused_multiply_add_and_a_rough_quotient_and_root(monkeypatch, capsys):
    replace(
        monkeypatch,
        # For float32 this is exact but for rounding twice.
        ("to_bits(multiply_add(a, b, c))", "to_bits((double)a * b + c)"),
        ("to_bits(exact_divide(a, b))", "to_bits(SIZE == 4 ? a * (1 / b) : a / b)"),
        ("to_bits(exact_sqrt(a))", "to_bits(SIZE == 8 ? a / sqrt(a) : exact_sqrt(a))"),
    )
    device = reopened()
    faults = ("float32 fma", "float32 division", "float64 fma", "float64 sqrt")
    assert (device.info.subnormals, device.info.inexact) == (True, faults)
    assert "device.fma" in refusals(acl.MatMulKernel, "float16", device)
    assert refusals(acl.MatMulKernel, "int32", device) == []
    assert refusals(acl.ArithmeticKernel, "float32", device, operation="multiply") == []
    assert refusals(acl.ArithmeticKernel, "float64", device, operation="divide") == []
    assert refusals(acl.ArithmeticKernel, "float32", device, operation="divide") == [
        "device.division"
    ]

    monkeypatch.setattr("acl_py.runtime.device.survey", lambda: [(device.info, device)])
    assert main(["devices"]) == 0
    output = capsys.readouterr().out
    assert "float32: exact subnormals, sqrt; NOT exact fma, division" in output


@pytest.mark.slow
def test_a_rough_float32_division_is_done_in_integers_and_not_refused(monkeypatch):
    rough = "{ return SIZE == 4 ? x * (1 / y) : x / y; }"
    source = Build.source
    monkeypatch.setattr(Build, "source", lambda b: source(b).replace("{ return x / y; }", rough))
    describe = discovery.describe
    monkeypatch.setattr(
        discovery, "describe", lambda each: attrs.evolve(describe(each), kind="cpu")
    )
    device = reopened()
    assert device.info.inexact == ("float32 fast division",)
    lhs, rhs = np.random.default_rng(0).standard_normal((2, 500), "float32")
    assert np.array_equal(acl.divide(lhs, rhs, device=device), lhs / rhs)


def test_findings_are_kept_and_a_damaged_or_unwritable_cache_costs_only_a_probe(cache, monkeypatch):
    measured = []
    monkeypatch.setattr(probe, "_measure", lambda *_: measured.append(1) or ["sqrt"])

    def probes():
        measured.clear()
        assert reopened().info.inexact == ("float32 sqrt", "float64 sqrt")
        return len(measured)

    assert (probes(), probes()) == (2, 0)
    for path in cache.iterdir():
        path.write_bytes(path.read_bytes()[:-4])
    assert (probes(), probes()) == (2, 0)
    monkeypatch.setenv("PYOPENCL_BUILD_OPTIONS", "-cl-denorms-are-zero")
    cache.rename(cache.with_name("gone"))
    cache.touch()
    assert (probes(), probes()) == (2, 2)


@pytest.mark.slow
def test_a_probe_that_does_not_compile_warns_and_is_not_kept(cache, monkeypatch, capfd):
    replace(monkeypatch, ("kernel void probe", "nonsense"))
    with pytest.warns(RuntimeWarning, match="could not be checked"):
        device = reopened()
    assert "float32 fma" in device.info.inexact
    assert refusals(acl.ArithmeticKernel, "float32", device) == []
    assert not cache.exists()
