"""Printing that survives a narrow encoding and a closed pipe."""

import os
import sys


def say(text: str) -> None:
    encoding = sys.stdout.encoding or "ascii"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:  # as under `| head`: go on in silence, for the exit status's sake
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def complain(message: str) -> int:
    """Report unusable input, and return the exit status for it."""
    print(f"acl-py: {message}", file=sys.stderr)
    return 2
