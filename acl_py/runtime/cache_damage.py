"""Finding damage in the caches that PoCL and pyopencl trust blindly.

PoCL aborts the process on a file that was cut short, as by a full disk or a power cut. These checks
read a file's structure, not all of its bytes, so that they cost little at every start.
"""

import contextlib
import glob
import os
import sqlite3
import struct
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO


def remove_damaged_pocl_files(folder: Path) -> None:
    """Delete what PoCL could not load. It compiles those again."""
    checks: dict[str, Callable[[BinaryIO, int], bool]] = {
        "??/*/program.bc": _is_whole_bitcode,
        "??/*/*/*/*.so": _is_whole_library,
    }
    for pattern, is_whole in checks.items():
        for name in glob.iglob(pattern, root_dir=folder):
            path = os.path.join(folder, name)
            with contextlib.suppress(OSError), open(path, "rb", buffering=0) as file:
                if not is_whole(file, os.fstat(file.fileno()).st_size):
                    os.unlink(path)


def pyopencl_cache_is_sound(folder: Path) -> bool:
    for path in folder.glob("*pyopencl*.sqlite"):
        try:
            with contextlib.closing(sqlite3.connect(path)) as database:
                if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
                    return False
        except sqlite3.Error:
            return False
    return True


def _is_whole_bitcode(file: BinaryIO, size: int) -> bool:
    """LLVM bitcode is a magic number, then blocks that each give their length in 32-bit words."""
    magic = file.read(4)
    if magic != b"BC\xc0\xde":
        return magic == b"\xde\xc0\x17\x0b"  # in a wrapper, as on macOS
    at, blocks = 4, 0
    while len(header := file.read(8)) == 8 and header[0] & 3 == 1:
        at, blocks = file.seek(4 * struct.unpack("<4xI", header)[0], os.SEEK_CUR), blocks + 1
    return at == size and blocks >= 3  # the producer, the module and the strings


def _is_whole_library(file: BinaryIO, size: int) -> bool:
    """An ELF file ends with its table of sections."""
    header = file.read(64)
    if len(header) < 64 or not header.startswith(b"\x7fELF"):
        return header.startswith(b"\xcf\xfa\xed\xfe")  # Mach-O
    layout = "<40xQ10xHH" if header[4] == 2 else "<32xI10xHH"
    start, entry, entries = struct.unpack_from(layout, header)
    return bool(start + entry * entries <= size)
