"""Compiled programs on disk, for drivers that keep none themselves.

pyopencl has such a cache, but it raises KeyError on a full disk or a damaged file, and waits a
minute for the lock of a process that was killed. Here any fault costs only a new compilation.
"""

import contextlib
import hashlib
import os
from pathlib import Path

from acl_py._atomic import replacing
from acl_py.runtime.cache_dir import cache_dir
from acl_py.runtime.opencl import cl

_DIGEST_BYTES = 32


def build(context: cl.Context, device: cl.Device, source: str, options: list[str]) -> cl.Program:
    """The built program, from the cache if it is there. Raises cl.Error if it does not compile."""
    from pyopencl.characterize import has_src_build_cache

    def built(program: cl.Program) -> cl.Program:
        program.build(options, [device], cache_dir=False)  # type: ignore[arg-type]
        return program

    if has_src_build_cache(device) or os.environ.get("PYOPENCL_NO_CACHE", "0") != "0":
        return built(cl.Program(context, source))
    path = path_for("programs", device, options, source)
    with contextlib.suppress(OSError, cl.Error):
        return built(cl.Program(context, [device], [load(path)]))
    program = built(cl.Program(context, source))
    with contextlib.suppress(OSError):
        store(path, program.binaries[program.devices.index(device)])
    return program


def path_for(folder: str, device: cl.Device, *facts: object) -> Path:
    """Where to keep what follows from `facts` and the device's compiler."""
    compiler = (device.platform.version, device.name, device.driver_version)
    key = repr((*compiler, os.environ.get("PYOPENCL_BUILD_OPTIONS"), *facts))
    return cache_dir() / folder / _digest(key.encode()).hex()


def load(path: Path) -> bytes:
    """What `store` wrote. Raises OSError if that is missing or damaged."""
    stored = path.read_bytes()
    if _digest(binary := stored[_DIGEST_BYTES:]) != stored[:_DIGEST_BYTES]:
        raise OSError(f"{path} is damaged")
    return binary


def store(path: Path, binary: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(_digest(binary) + binary)


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()
