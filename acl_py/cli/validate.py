"""Validate the configurations in a JSON or JSON Lines file. It needs no OpenCL.

Exits 0 if all are accepted, 1 if any is refused, and 2 if any cannot be read.
"""

import argparse
import json
from collections import Counter
from typing import Any

from acl_py.cli._input import read
from acl_py.cli._output import complain, say
from acl_py.display.text import brief
from acl_py.validate import Status
from acl_py.validate.io import files
from acl_py.validate.profiles import PROFILES
from acl_py.validate.status import jsonable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="or - for standard input")
    parser.add_argument(
        "--profile", metavar="P", help=f"{', '.join(PROFILES)} or none, in place of the file's own"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object for each")


def run(arguments: argparse.Namespace) -> int:
    override: dict[str, str | None] = {}
    try:
        if (given := arguments.profile) is not None:
            override["profile"] = None if given.lower() == "none" else files.profile_named(given)
        text = read(arguments.file)
    except ValueError as error:
        return complain(str(error))
    name = "<stdin>" if arguments.file == "-" else arguments.file
    counts: Counter[str] = Counter()
    for entry in files.parse(text):
        if isinstance(entry, files.Fault):
            counts["unreadable"] += 1
            complain(f"{name}:{entry.line}: {entry.message}")
            if arguments.json:
                say(json.dumps({"line": entry.line, "error": entry.message}))
            continue
        status = entry.config.replace(**override).validate()
        counts["accepted" if status else "refused"] += 1
        say(json.dumps(_record(entry, status)) if arguments.json else _report(name, entry, status))
    if counts.total() > 1 and not arguments.json:
        say(", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items())))
    return 2 if counts["unreadable"] else 1 if counts["refused"] else 0


def _record(entry: files.Entry, status: Status) -> dict[str, Any]:
    suggestions = [{"changes": each.changes, "config": each.to_dict()} for each in status.suggest()]
    label = {"id": jsonable(entry.document["id"])} if "id" in entry.document else {}
    subject = {"op": status.config.op, "profile": status.config.profile}
    return {"line": entry.line, **label, **subject, **status.to_dict(), "suggestions": suggestions}


def _report(name: str, entry: files.Entry, status: Status) -> str:
    config, lines = status.config, str(status).splitlines()
    subject = config.op if config.profile is None else f"{config.op} for {config.profile}"
    if "id" in entry.document:
        subject += f" (id {brief(entry.document['id'])})"
    # A fault in one attribute alone is reported at that attribute's line.
    seen = {key for violation in status.violations for key in violation.values}
    line = entry.line_of(
        ["attrs", *seen] if len(seen) == 1 and seen <= {*config.attributes} else []
    )
    verdict = lines.pop(0) if status else "refused"
    return "\n".join([f"{name}:{line}: {subject}: {verdict}", *(f"  {each}" for each in lines)])
