"""Where compiled programs are kept between processes."""

import atexit
import functools
import os
import shutil
import tempfile
from pathlib import Path

import platformdirs

from acl_py.runtime.cache_damage import pyopencl_cache_is_sound, remove_damaged_pocl_files
from acl_py.runtime.errors import DeviceError

_ROOM = 4 * 2**20  # bytes, for one program and the compiler's temporary files


@functools.cache
def cache_dir() -> Path:
    """A writable folder: the user's cache, or failing that one that lasts for this process."""
    chosen = os.environ.get("ACL_PY_CACHE_DIR") or platformdirs.user_cache_dir("acl_py")
    if _problem(Path(chosen)) is None:
        return Path(chosen).absolute()
    temporary, owner = Path(tempfile.mkdtemp(prefix="acl_py-")), os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:
            shutil.rmtree(temporary, ignore_errors=True)

    return temporary


def prepare_caches() -> None:
    """Point PoCL and pyopencl away from caches that they cannot use. Call before either loads.

    Otherwise PoCL lists no device, and pyopencl raises from its own cache.
    """
    asked = os.environ.get("POCL_CACHE_DIR")
    pocl = Path(asked).absolute() if asked and not _problem(Path(asked)) else cache_dir() / "pocl"
    os.environ["POCL_CACHE_DIR"] = str(pocl)
    remove_damaged_pocl_files(pocl)
    pyopencl = Path(platformdirs.user_cache_dir("pytools"))
    if _problem(pyopencl) or not pyopencl_cache_is_sound(pyopencl):
        os.environ["PYOPENCL_NO_CACHE"] = "1"


def require_pocl_cache() -> None:
    """PoCL compiles through files, and gives no cause if it cannot. This remakes a lost folder."""
    folder = Path(os.environ.get("POCL_CACHE_DIR") or cache_dir())
    if problem := _problem(folder):
        raise DeviceError(
            f"PoCL cannot compile in its cache folder {folder}: {problem}. Mend that, or start "
            "again with another ACL_PY_CACHE_DIR or POCL_CACHE_DIR"
        )


def _problem(folder: Path) -> str | None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(b"?")  # a quota shows only here
        return "the disk is full" if shutil.disk_usage(folder).free < _ROOM else None
    except OSError as error:
        return error.strerror or str(error)
