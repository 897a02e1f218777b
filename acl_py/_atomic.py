"""Writing a file so that a reader, or a crash, sees the old one or the whole new one."""

import contextlib
import errno
import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write, of the same name, which takes `path`'s place unless the block raises.

    A link is followed, and a file that was there keeps its mode and owner. Raises OSError.
    """
    target = Path(os.path.realpath(path))  # `resolve` raises RuntimeError on a loop of links
    if target.exists() and not target.is_file():  # a pipe or a device would be lost
        raise OSError(errno.EINVAL, "it is not a regular file", str(path))
    with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as folder:
        yield (draft := Path(folder, target.name))
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            _inherit_access(draft, target.stat())
        draft.replace(target)


def _inherit_access(path: Path, old: os.stat_result) -> None:
    if sys.platform != "win32":
        for owner, group in (-1, old.st_gid), (old.st_uid, -1):
            with contextlib.suppress(OSError):  # only root may give a file away
                os.chown(path, owner, group)
    with contextlib.suppress(OSError):  # not every file system has modes
        path.chmod(stat.S_IMODE(old.st_mode))
