"""Where compiled programs are kept between processes."""

import atexit
import functools
import os
import shutil
import tempfile
from pathlib import Path

import platformdirs

from acl_py.runtime.cache_damage import pyopencl_cache_is_sound, remove_damaged_pocl_files


@functools.cache
def cache_dir() -> Path:
    """A writable folder: the user's cache, or failing that one that lasts for this process."""
    chosen = Path(os.environ.get("ACL_PY_CACHE_DIR") or platformdirs.user_cache_dir("acl_py"))
    if _writable(chosen):
        return chosen
    temporary, owner = Path(tempfile.mkdtemp(prefix="acl_py-")), os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:
            shutil.rmtree(temporary, ignore_errors=True)

    return temporary


def prepare_environment() -> None:
    """Point PoCL and pyopencl away from caches that they cannot use. Call before either loads.

    Otherwise PoCL lists no device, and pyopencl raises from its own cache.
    """
    pocl = os.environ.get("POCL_CACHE_DIR")
    if not pocl or not _writable(Path(pocl)):
        os.environ["POCL_CACHE_DIR"] = str(cache_dir() / "pocl")
    remove_damaged_pocl_files(Path(os.environ["POCL_CACHE_DIR"]))
    pyopencl = Path(platformdirs.user_cache_dir("pytools"))
    if not (_writable(pyopencl) and pyopencl_cache_is_sound(pyopencl)):
        os.environ["PYOPENCL_NO_CACHE"] = "1"


def _writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True
