"""The tuning file: winners by device, driver and configuration, as versioned JSON."""

import contextlib
import itertools
import json
import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from acl_py.tuning.timing import Timing

FORMAT = 1


class TuningWarning(UserWarning):
    """A tuning file, or a part of one, was ignored."""


class Key(NamedTuple):
    device: str
    driver: str
    config: str  # its JSON form, as text with sorted keys


class _Newer(ValueError):
    pass


def key_text(document: object) -> str:
    return json.dumps(document, sort_keys=True)


def load(path: Path) -> dict[Key, Timing]:
    """The winners in a file. A missing one has none, and so, with a warning, has a damaged one."""
    try:
        return _read(path)
    except (OSError, ValueError) as error:
        warnings.warn(f"ignoring the tuning file {path}: {error}", TuningWarning, stacklevel=3)
        return {}


def save(path: Path, key: Key, winner: Timing) -> None:
    """Add one winner to whatever the file holds now. A reader sees the old file or the new one."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with _exclusively(path.parent):
        try:
            winners = _read(path)
        except _Newer as error:
            raise ValueError(f"will not overwrite {path}: {error}") from None
        except ValueError:
            winners = {}
            names = (path.with_name(f"{path.name}.damaged{n or ''}") for n in itertools.count())
            kept = path.rename(next(name for name in names if not name.exists()))
            warnings.warn(f"moved the damaged {path} to {kept}", TuningWarning, stacklevel=3)
        partial = path.with_name(f".{path.name}.{os.getpid()}")
        try:
            with partial.open("w", encoding="utf-8") as file:
                json.dump(_document(winners | {key: winner}), file, indent=1)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _document(winners: dict[Key, Timing]) -> dict[str, Any]:
    devices: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for (device, driver, config), timing in winners.items():
        entry = {
            "variant": timing.variant,
            "local_size": timing.local_size,
            "seconds": timing.seconds,
        }
        devices.setdefault((device, driver), []).append({"config": json.loads(config), **entry})
    listed = [
        {"device": device, "driver": driver, "winners": entries}
        for (device, driver), entries in devices.items()
    ]
    return {"format": FORMAT, "devices": listed}


def _read(path: Path) -> dict[Key, Timing]:
    try:
        document = json.loads(path.read_bytes())
        if document["format"] > FORMAT:
            raise _Newer(f"its format is {document['format']}, from a newer acl_py")
        return {
            Key(str(each["device"]), str(each["driver"]), key_text(entry["config"])): _timing(entry)
            for each in document["devices"]
            for entry in each["winners"]
        }
    except FileNotFoundError:
        return {}
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError(f"it is not a tuning file ({error!r})") from None


def _timing(entry: dict[str, Any]) -> Timing:
    size = entry["local_size"]
    if size is not None and (type(size) is not int or size < 1):
        raise ValueError(f"local_size is {size!r}")
    return Timing(str(entry["variant"]), size, float(entry["seconds"]))


@contextlib.contextmanager
def _exclusively(folder: Path) -> Iterator[None]:
    """Keep two processes that save at once from dropping each other's winner, where we can."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # not every file system has locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
