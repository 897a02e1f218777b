"""The `acl-py` command.

Each public module here is a subcommand of its name. Its docstring is the help, `run(arguments)`
returns the exit status, and an optional `add_arguments(parser)` declares its flags.
"""

import argparse
import importlib
import importlib.metadata
import pkgutil
import sys
from collections.abc import Sequence

from acl_py.runtime.errors import DeviceError


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="acl-py", description="Validate and run OpenCL kernels.")
    parser.add_argument("--version", action="version", version=_version())
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in (found.name for found in pkgutil.iter_modules(__path__) if found.name[0] != "_"):
        module = importlib.import_module(f"{__name__}.{name}")
        summary = (module.__doc__ or name).splitlines()[0]
        command = commands.add_parser(name, help=summary, description=module.__doc__)
        command.set_defaults(run=module.run)
        if hasattr(module, "add_arguments"):
            module.add_arguments(command)
    words = sys.argv[1:] if argv is None else argv
    if words and words[0] in ("fix", "run"):  # their files may come after their options
        arguments = commands.choices[words[0]].parse_intermixed_args(words[1:])
    else:
        arguments = parser.parse_args(words)
    try:
        status: int = arguments.run(arguments)
    except DeviceError as error:
        print(f"acl-py: {error}", file=sys.stderr)
        return 1
    return status


def _version() -> str:
    try:
        return importlib.metadata.version("acl_py")
    except importlib.metadata.PackageNotFoundError:
        return "not installed"
