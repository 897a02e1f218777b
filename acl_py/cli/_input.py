"""Reading the file that a command is given."""

import sys

from acl_py.validate import files


def read(path: str) -> str:
    """The text of a file, or of standard input for "-". Raises ValueError with the cause."""
    try:
        if path == "-":
            return files.decode(sys.stdin.buffer)
        with open(path, "rb") as file:
            return files.decode(file)
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise ValueError(f"cannot read {path}: {reason}") from None
