"""Time each variant of the configurations in a JSON or JSON Lines file, and store the winners.

Exits 0 if all were tuned, 1 if any was refused or could not be timed, and 2 for unreadable input,
or if --out names an existing file that is not a tuning file.
"""

import argparse
from pathlib import Path

from acl_py.cli._input import read
from acl_py.cli._output import complain, say
from acl_py.validate.io import files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="or - for standard input")
    parser.add_argument("--out", default="acl_py-tuning.json", help="(default: %(default)s)")
    parser.add_argument("--device", help="gpu, cpu or part of a name (default: the best one)")


def run(arguments: argparse.Namespace) -> int:
    from acl_py.tuning import Tuner, store

    try:
        entries = list(files.parse(read(arguments.file)))
        if store.is_foreign(Path(arguments.out)):
            return complain(f"{arguments.out} is not a tuning file: name another with --out")
    except (OSError, ValueError) as error:
        return complain(str(error))
    tuner, status = Tuner(arguments.out), 0
    for entry in entries:
        where = f"{arguments.file}:{entry.line}"
        if isinstance(entry, files.Fault):
            status = complain(f"{where}: {entry.message}")
            continue
        try:
            timings = tuner.tune(entry.config, device=arguments.device)
        except (MemoryError, OSError, ValueError) as error:
            complain(f"{where}: {error}")
            status = max(status, 1)
            continue
        say(f"{where}: {entry.config.op}: stored {timings[0].variant} in {arguments.out}")
        for each in timings:
            size = each.local_size or "default"
            say(f"  {each.seconds * 1e6:12,.1f} us  {each.variant}, local size {size}")
    return status
