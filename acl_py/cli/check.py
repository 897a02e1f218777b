"""Validate each node of an ONNX model. It needs no OpenCL, and opens no file of weights.

Exits 0 if every node was checked and none refused, 1 if any is refused, 2 if the model cannot be
read, and 3 if none is refused but some were not checked.
"""

import argparse
import json
from pathlib import Path

from acl_py._atomic import replacing
from acl_py.cli._input import add_shapes, shapes_of
from acl_py.cli._output import complain, say
from acl_py.validate.profiles import PROFILES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL.onnx")
    parser.add_argument(
        "--profile", type=str.lower, choices=PROFILES, help="also ask if this library would take it"
    )
    parser.add_argument(
        "--beside",
        type=str.lower,
        choices=PROFILES,
        action="append",
        default=[],
        help="one more library, to show side by side",
    )
    parser.add_argument(
        "--device",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="ask if acl_py would run it on the devices that `acl-py devices --json` described",
    )
    add_shapes(parser)
    parser.add_argument("--json", action="store_true", help="print every node's verdict as JSON")
    parser.add_argument(
        "--html", type=Path, metavar="FILE.html", help="also write the report as a page"
    )


def run(arguments: argparse.Namespace) -> int:
    try:
        from acl_py.onnx import ModelError, Verdict, assess
    except ImportError as error:
        return complain(str(error))
    from acl_py.cli._arrays import require_writable

    model, page = Path(arguments.model), arguments.html
    profiles = filter(None, [arguments.profile, *arguments.beside])
    try:
        if page:
            require_writable(page, [model, *arguments.device], "--html", ".html")
        found = assess(
            arguments.model,
            profiles=profiles,
            devices=arguments.device,
            shapes=shapes_of(arguments),
        )
    except ModelError as error:
        return complain(f"cannot check {arguments.model!r}: {error}")
    except ValueError as error:
        return complain(str(error))
    say(json.dumps(found.to_dict()) if arguments.json else str(found))
    if page:
        try:
            with replacing(page) as draft:
                draft.write_text(found.to_html(model.name), "utf-8", "backslashreplace")
        except OSError as error:
            return complain(f"cannot write {str(page)!r}: {error.strerror}")
    return {Verdict.REFUSED: 1, Verdict.NOT_CHECKED: 3}.get(found.verdict, 0)
