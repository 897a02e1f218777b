"""Reading the files and numbers that a command is given."""

import argparse
import os
import sys
from collections.abc import Callable

from acl_py.validate.io import files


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


def positive(number: Callable[[str], float]) -> Callable[[str], float]:
    def parse(text: str) -> float:
        if not (value := number(text)) > 0:
            raise argparse.ArgumentTypeError(f"must be above 0, got {text}")
        return value

    parse.__name__ = number.__name__  # argparse names it in its own message
    return parse


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="[INPUT=]FILE",
        help="an .npz file of inputs by name, or an .npy file of one; any others are random",
    )
    parser.add_argument("--seed", type=int, default=0, help="of random inputs and operators")


def add_shapes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--shape",
        type=_shape,
        action="append",
        default=[],
        metavar="INPUT=1,3,224,224",
        help="an input's sizes; give it once for each input",
    )


def shapes_of(arguments: argparse.Namespace) -> dict[str, tuple[int, ...]]:
    if len(shapes := dict(arguments.shape)) < len(arguments.shape):
        raise ValueError("--shape names an input twice")
    return shapes


def _shape(argument: str) -> tuple[str, tuple[int, ...]]:
    name, equals, listed = argument.rpartition("=")
    sizes = [size.strip() for size in listed.split(",")] if listed else []
    if not equals or not all(size.isdecimal() for size in sizes):
        raise argparse.ArgumentTypeError(f"expected INPUT=1,3,224,224, got {argument!r}")
    return name, tuple(map(int, sizes))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
