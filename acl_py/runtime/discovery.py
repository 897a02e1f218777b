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
from acl_py.runtime.opencl import cl, process
from acl_py.validate.device_rules import DeviceInfo

INSTALL_DRIVER = (
    "install your GPU's OpenCL driver, or PoCL for the CPU: `sudo apt-get install pocl-opencl-icd` "
    "on Debian and Ubuntu, or `pip install pocl-binary-distribution` on x86-64 Linux"
)
_NO_LINKER = (
    "PoCL needs a linker and the C library's development files: "
    "run `sudo apt-get install binutils gcc libc6-dev`"
)
_UNKNOWN_CPU = (
    "this build of PoCL cannot compile for this processor: "
    "run `sudo apt-get install pocl-opencl-icd`"
)
_PIP_POCL = "Portable Computing Language 3.0-rc2"

_TRIAL = """
import sys, pyopencl as cl
device = next(d for p in cl.get_platforms() if p.version == sys.argv[1] for d in p.get_devices())
context = cl.Context([device])
program = cl.Program(context, "kernel void trial(global int *x) { *x = 1; }").build()
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)
program.trial(cl.CommandQueue(context), (1,), (1,), buffer).wait()
"""


@attrs.frozen
class Candidate:
    """A device that a driver lists. `problem` says why it cannot be used, if it cannot."""

    handle: cl.Device
    info: DeviceInfo
    problem: str | None


def candidates() -> tuple[Candidate, ...]:
    """Every listed device, best first: GPUs, then a system's CPU driver, pip's, and simulators."""
    process.enter()
    return _candidates()


@functools.cache
def _candidates() -> tuple[Candidate, ...]:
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
    found = [Candidate(handle, describe(handle), problem(handle)) for handle in handles.values()]
    return tuple(sorted(found, key=_rank))


def _rank(candidate: Candidate) -> tuple[bool, int, bool, bool]:
    info = candidate.info
    integrated = info.kind == "gpu" and bool(candidate.handle.host_unified_memory)
    kind = ("gpu", "other", "cpu").index(info.kind)
    return info.simulator, kind, integrated, _PIP_POCL in info.driver


def requested() -> cl.Device | None:
    """The device that the environment asks for, if it asks."""
    if choice := os.environ.get("PYOPENCL_CTX"):
        try:
            return cl.choose_devices(interactive=False, answers=choice.split(":"))[0]
        except (RuntimeError, cl.Error) as error:
            raise DeviceError(
                f"PYOPENCL_CTX={choice!r} selects no device ({error}): unset it, or see "
                "`acl-py devices`"
            ) from error
    if "oclgrind" in os.environ.get("OCL_ICD_VENDORS", ""):
        return next((found.handle for found in candidates() if found.info.simulator), None)
    return None


def describe(device: cl.Device) -> DeviceInfo:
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
    if "Portable Computing Language" not in device.platform.name:
        return None
    # Either fault aborts the process at the first launch. The signs of them are cheap to read but
    # not certain, so a sign is confirmed by a launch in another process.
    sign = _UNKNOWN_CPU if device.version.endswith("-generic") else None
    sign = sign if _has_linker() else _NO_LINKER
    return sign if sign and not _launches(device.platform.version) else None


def _has_linker() -> bool:
    needed = (("/usr/lib*/libc.so", "/usr/lib/*/libc.so"), ("/usr/lib*/gcc/*/*/libgcc.a",))
    return bool(shutil.which("ld")) and all(any(map(glob.glob, places)) for places in needed)


@functools.cache
def _launches(platform_version: str) -> bool:
    environment = os.environ | {"POCL_KERNEL_CACHE": "0", "PYOPENCL_NO_CACHE": "1"}
    command = [sys.executable, "-c", _TRIAL, platform_version]
    return subprocess.run(command, env=environment, capture_output=True).returncode == 0
