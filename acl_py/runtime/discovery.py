"""Finding OpenCL devices, ranking them, and saying why one cannot be used."""

import functools
import glob
import os
import shutil
import subprocess
import sys
from typing import Literal

import attrs

from acl_py.runtime.errors import DeviceError
from acl_py.runtime.opencl import POCL, cl, process
from acl_py.validate.device_rules import DeviceInfo

INSTALL_DRIVER = (
    "install your GPU's OpenCL driver, or one for the CPU: `pip install intel-opencl-rt "
    "intel-cmplr-lib-rt` on x86-64 Linux, or else `sudo apt-get install pocl-opencl-icd`"
)
_NO_LINKER = "PoCL needs a linker: `sudo apt-get install binutils gcc libc6-dev`"
_UNKNOWN_CPU = "this PoCL is too old for the processor: `sudo apt-get install pocl-opencl-icd`"
_PIP_POCL = f"{POCL} 3.0-rc2"
_ARGUMENT_BYTES = 1024  # what the full profile guarantees
_INT32_ATOMICS = [
    f"cl_khr_{space}_int32_{set_}_atomics"
    for space in ("global", "local")
    for set_ in ("base", "extended")
]

_TRIAL = """
import sys, pyopencl as cl
device = next(d for p in cl.get_platforms() if p.version == sys.argv[1] for d in p.get_devices())
context = cl.Context([device])
program = cl.Program(context, "kernel void trial(global int *x) { *x = 1; }").build()
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)
program.trial(cl.CommandQueue(context), (1,), (1,), buffer).wait()
"""


@attrs.frozen
class ListedDevice:
    """A device that a driver lists."""

    handle: cl.Device
    info: DeviceInfo


def candidates() -> tuple[ListedDevice, ...]:
    """Every listed device, best first: GPUs, then CPUs, then simulators."""
    process.enter()
    return _candidates()


@functools.cache
def _candidates() -> tuple[ListedDevice, ...]:
    handles: dict[int, cl.Device] = {}  # by address, as a platform can be listed twice
    try:
        platforms = cl.get_platforms()
    except cl.Error:
        platforms = []
    for platform in platforms:
        try:
            handles |= {device.int_ptr: device for device in platform.get_devices()}
        except cl.Error:
            continue
    found = [ListedDevice(handle, describe(handle)) for handle in handles.values()]
    return tuple(sorted(found, key=_rank))


def _rank(candidate: ListedDevice) -> tuple[int, ...]:
    handle, info = candidate.handle, candidate.info
    integrated = info.kind == "gpu" and bool(handle.host_unified_memory)
    kind = ("gpu", "other", "cpu").index(info.kind)
    # On a CPU, PoCL runs our kernels faster than Intel's runtime: see docs/performance.md.
    slower = info.kind == "cpu" and POCL not in info.driver
    suspect = _sign_of_abort(handle) is not None
    return info.simulator, kind, integrated, suspect, slower, _PIP_POCL in info.driver


def requested() -> list[ListedDevice] | None:
    """The devices that fit what the environment asks for, best first, if it asks."""
    if choice := os.environ.get("PYOPENCL_CTX"):
        answers = choice.split(":")
        try:
            chosen = cl.choose_devices(interactive=False, answers=answers)[0]
        except (RuntimeError, cl.Error) as error:
            raise DeviceError(
                f"PYOPENCL_CTX={choice!r} selects no device ({error}): unset it, or see "
                "`acl-py devices`"
            ) from None
        if len(answers) > 1 or choice.isdigit():
            return [each for each in candidates() if each.handle == chosen]
        # Two builds of one driver have one name, and pyopencl may choose one that cannot run.
        return [each for each in candidates() if each.handle.platform.name == chosen.platform.name]
    if "oclgrind" in os.environ.get("OCL_ICD_VENDORS", ""):
        return [each for each in candidates() if each.info.simulator]
    return None


def describe(device: cl.Device) -> DeviceInfo:
    """As the driver claims. The probe corrects that when the device is opened."""
    extensions = device.extensions.split()
    simulator = "oclgrind" in device.platform.name.lower()
    kind: Literal["gpu", "cpu", "other"] = "other"
    if not simulator and device.type & (cl.device_type.GPU | cl.device_type.CPU):
        kind = "gpu" if device.type & cl.device_type.GPU else "cpu"
    ptx = 0
    if "NVIDIA" in device.platform.name and "cl_nv_device_attribute_query" in extensions:
        ptx = 10 * device.compute_capability_major_nv + device.compute_capability_minor_nv
        release = device.driver_version.partition(".")[0]
        if not release.isdigit() or int(release) < 530:  # too old for 90's vector atomics
            ptx = min(ptx, 89)
    return DeviceInfo(
        name=device.name.strip(),
        driver=f"{device.platform.name} {device.driver_version}".strip(),
        kind=kind,
        compute_units=device.max_compute_units,
        max_buffer=device.max_mem_alloc_size,
        global_memory=device.global_mem_size,
        local_memory=device.local_mem_size,
        max_group=min(device.max_work_group_size, device.max_work_item_sizes[0]),
        float64="cl_khr_fp64" in extensions,
        subnormals=simulator or bool(device.single_fp_config & cl.device_fp_config.DENORM),
        atomics64=all(
            f"cl_khr_int64_{set_}_atomics" in extensions for set_ in ("base", "extended")
        ),
        ptx=ptx,
        vector_bytes=4 * device.native_vector_width_float,
        simulator=simulator,
    )


def problem(device: cl.Device) -> str | None:
    """Why kernels would not run on `device`, and the fix."""
    if not device.available or not device.compiler_available:
        return f"its driver has no compiler or is switched off: {INSTALL_DRIVER}"
    if device.opencl_c_version.startswith(("OpenCL C 1.0", "OpenCL C 1.1")):
        return f"it has {device.opencl_c_version.strip()} and acl_py needs 1.2: update the driver"
    if not device.endian_little:
        return "it is big-endian, and acl_py's kernels are little-endian"
    if device.profile != "FULL_PROFILE" and (missing := _lacks_of_full_profile(device)):
        return f"its driver has the embedded profile, without {', '.join(missing)}"
    sign = _sign_of_abort(device)
    return sign if sign and not _launches(device.platform.version) else None


def _lacks_of_full_profile(device: cl.Device) -> list[str]:
    """What our kernels use, and the embedded profile makes optional."""
    extensions, floats = device.extensions.split(), device.single_fp_config
    has = {
        "64-bit integers": "cles_khr_int64" in extensions,
        "32-bit atomics": all(name in extensions for name in _INT32_ATOMICS),
        "rounding to nearest": floats & cl.device_fp_config.ROUND_TO_NEAREST,
        "infinity and NaN": floats & cl.device_fp_config.INF_NAN,
        f"{_ARGUMENT_BYTES} bytes of arguments": device.max_parameter_size >= _ARGUMENT_BYTES,
    }
    return [feature for feature, present in has.items() if not present]


def _sign_of_abort(device: cl.Device) -> str | None:
    """A fault with which PoCL would abort the process at its first launch.

    The signs are cheap to read but not certain, so `problem` confirms one in another process.
    """
    if POCL not in device.platform.name:
        return None
    if device.version.endswith("-generic"):
        return _UNKNOWN_CPU
    return None if _has_linker() else _NO_LINKER


@functools.cache
def _has_linker() -> bool:
    needed = (("/usr/lib*/libc.so", "/usr/lib/*/libc.so"), ("/usr/lib*/gcc/*/*/libgcc.a",))
    return bool(shutil.which("ld")) and all(any(map(glob.glob, places)) for places in needed)


@functools.cache
def _launches(platform_version: str) -> bool:
    environment = os.environ | {"POCL_KERNEL_CACHE": "0", "PYOPENCL_NO_CACHE": "1"}
    command = [sys.executable, "-c", _TRIAL, platform_version]
    return subprocess.run(command, env=environment, capture_output=True).returncode == 0
