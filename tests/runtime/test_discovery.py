"""Which device is chosen, and what is said when none can be."""

from types import SimpleNamespace

import pyopencl as cl
import pytest

import acl_py as acl
from acl_py.runtime import device, discovery
from tests.processes import SCATTER, python

POCL = "Portable Computing Language"
ZEN_5 = "OpenCL 3.0 PoCL HSTR: pthread-x86_64-unknown-linux-gnu-generic"
REFUSED = f"""
    infos = acl.TensorInfo((1,), "F32"), acl.TensorInfo((1, 1), "S32"), acl.TensorInfo((3,), "F32")
    assert acl.ScatterKernel.validate(*infos)
    try:
        {SCATTER}
    except acl.DeviceError as error:
        print(__import__("traceback").format_exc())
"""


class Altered:
    """The default device, with some of its properties replaced."""

    def __init__(self, **properties):
        vars(self).update(properties)

    def __getattr__(self, name):
        return getattr(acl.Device.default().queue.device, name)


def cpu(platform, release, **properties):
    platform = SimpleNamespace(name=platform, version=release)
    handle = Altered(
        platform=platform, driver_version=release, type=cl.device_type.CPU, **properties
    )
    return discovery.ListedDevice(handle, discovery.describe(handle))


def test_without_a_driver_validate_works_and_one_short_error_names_the_fix():
    no_platforms = """
    import sys
    assert "pyopencl" not in sys.modules
    import pyopencl
    pyopencl.get_platforms = lambda: []
    """
    outputs = {
        "pip install intel-opencl-rt": python(no_platforms + REFUSED, PYOPENCL_CTX=None),
        "pip install pyopencl": python(
            "\n    __import__('sys').modules['pyopencl'] = None" + REFUSED
        ),
        "PYOPENCL_CTX='abacus'": python(REFUSED, PYOPENCL_CTX="abacus"),
    }
    for fix, output in outputs.items():
        assert fix in output
        assert output.count("Traceback") == 1


def test_the_faster_cpu_runtime_comes_first_unless_it_shows_a_fault(monkeypatch):
    monkeypatch.setattr(discovery, "_has_linker", lambda: True)
    system, intel = cpu(POCL, "3.1", version="zen"), cpu("Intel(R) OpenCL", "2026")
    pips, broken = cpu(POCL, "3.0-rc2", version="zen"), cpu(POCL, "3.0-rc2", version=ZEN_5)
    listed = [broken, intel, pips, system]
    assert sorted(listed, key=discovery._rank) == [system, pips, intel, broken]
    monkeypatch.setattr(discovery, "_has_linker", lambda: False)
    assert min(listed, key=discovery._rank) is intel


@pytest.mark.parametrize(
    ("version", "linker", "fix"),
    [(ZEN_5, True, "install pocl-opencl-icd"), ("zen", False, "install binutils")],
)
def test_a_sign_of_a_fault_in_pocl_is_confirmed_by_a_launch(monkeypatch, version, linker, fix):
    monkeypatch.setattr(discovery, "_has_linker", lambda: linker)
    handle = cpu(POCL, "no such release", version=version).handle
    assert fix in discovery.problem(handle)
    handle.platform.version = acl.Device.default().queue.device.platform.version
    assert discovery.problem(handle) is None


def test_a_platform_that_is_asked_for_by_name_is_a_build_of_it_that_works(monkeypatch):
    default = acl.Device.default()
    working = discovery.ListedDevice(default.queue.device, default.info)
    broken = discovery.ListedDevice(Altered(available=False), default.info)
    monkeypatch.setenv("PYOPENCL_CTX", working.handle.platform.name)
    monkeypatch.setattr(discovery, "candidates", lambda: (broken, working))
    monkeypatch.setattr(cl, "choose_devices", lambda **_: [broken.handle])
    assert device._default.__wrapped__() is default


EMBEDDED = {
    "profile": "EMBEDDED_PROFILE",
    "extensions": " ".join(["cles_khr_int64", *discovery._INT32_ATOMICS]),
    "single_fp_config": cl.device_fp_config.ROUND_TO_NEAREST | cl.device_fp_config.INF_NAN,
    "max_parameter_size": 1024,
}


@pytest.mark.parametrize(
    ("change", "lack"),
    [
        ({"extensions": " ".join(discovery._INT32_ATOMICS)}, "64-bit integers"),
        ({"extensions": "cles_khr_int64"}, "32-bit atomics"),
        ({"single_fp_config": cl.device_fp_config.INF_NAN}, "rounding to nearest"),
        ({"single_fp_config": cl.device_fp_config.ROUND_TO_NEAREST}, "infinity and NaN"),
        ({"max_parameter_size": 256}, "1024 bytes of arguments"),
    ],
)
def test_an_embedded_profile_must_have_what_the_kernels_use(change, lack):
    assert discovery.problem(Altered(**EMBEDDED)) is None
    assert discovery.problem(Altered(**EMBEDDED | change)).endswith(f"without {lack}")
