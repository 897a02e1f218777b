"""Validate each node of an ONNX model. It needs no OpenCL, and opens no file of weights.

Exits 0 if every node was checked and none refused, 1 if any is refused, 2 if the model cannot be
read, and 3 if none is refused but some were not checked.
"""

import argparse
import json

from acl_py.cli._output import complain, say
from acl_py.validate.profiles import PROFILES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL.onnx")
    parser.add_argument(
        "--profile", type=str.lower, choices=PROFILES, help="also ask if this library would take it"
    )
    parser.add_argument(
        "--shape",
        type=_shape,
        action="append",
        default=[],
        metavar="INPUT=1,3,224,224",
        help="an input's sizes; give it once for each input",
    )
    parser.add_argument("--json", action="store_true", help="print every node's verdict as JSON")


def run(arguments: argparse.Namespace) -> int:
    try:
        from acl_py.onnx import ModelError, Verdict, check
    except ImportError as error:
        return complain(str(error))
    shapes = dict(arguments.shape)
    if len(shapes) < len(arguments.shape):
        return complain("--shape names an input twice")
    try:
        report = check(arguments.model, profile=arguments.profile, shapes=shapes)
    except ModelError as error:
        return complain(f"cannot check {arguments.model!r}: {error}")
    say(json.dumps(report.to_dict()) if arguments.json else str(report))
    return {Verdict.REFUSED: 1, Verdict.NOT_CHECKED: 3}.get(report.verdict, 0)


def _shape(argument: str) -> tuple[str, tuple[int, ...]]:
    name, equals, listed = argument.rpartition("=")
    sizes = [size.strip() for size in listed.split(",")] if listed else []
    if not equals or not all(size.isdecimal() for size in sizes):
        raise argparse.ArgumentTypeError(f"expected INPUT=1,3,224,224, got {argument!r}")
    return name, tuple(map(int, sizes))
