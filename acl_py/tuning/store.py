"""The tuning file: winners by device, driver and configuration, as versioned JSON."""

import contextlib
import itertools
import json
import os
import re
import shutil
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import NoneType
from typing import Any, NamedTuple

from acl_py._atomic import replacing
from acl_py.display.text import brief
from acl_py.tuning.timing import Timing

FORMAT = 1

_OPENING = re.compile(rb'\s*\{\s*"format"\s*:[^,]*,\s*"devices"')


class TuningWarning(UserWarning):
    """A tuning file, or a part of one, was ignored."""


class Key(NamedTuple):
    device: str
    driver: str
    config: str  # its JSON form, as text with sorted keys


class _Untouchable(ValueError):
    """The file cannot be read, and must stay where it is."""


def key_text(document: object) -> str:
    return json.dumps(document, sort_keys=True)


def load(path: Path) -> dict[Key, Timing]:
    """The winners in a file. A missing one has none, and so, with a warning, has a damaged one."""
    try:
        return _read(path)
    except (OSError, ValueError) as error:
        warnings.warn(f"ignoring the tuning file {path}: {error}", TuningWarning, stacklevel=3)
        return {}


def is_foreign(path: Path) -> bool:
    """Whether `path` holds something other than a tuning file, be that sound, damaged or empty."""
    if not path.is_file():
        return path.exists()
    with path.open("rb") as file:
        start = file.read(100)
    if not start or _OPENING.match(start):
        return False
    try:
        _read(path)
    except ValueError as error:
        return not isinstance(error, _Untouchable)
    return False


def save(path: Path, key: Key, winner: Timing) -> None:
    """Add one winner to whatever the file holds now. A reader sees the old file or the new one."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with _exclusively(path.parent):
        try:
            winners = _read(path)
        except _Untouchable as error:
            raise ValueError(f"will not overwrite {path}: {error}") from None
        except ValueError:
            winners = {}
            names = (path.with_name(f"{path.name}.damaged{n or ''}") for n in itertools.count())
            kept = shutil.copy2(path, next(name for name in names if not os.path.lexists(name)))
            warnings.warn(f"moved the damaged {path} to {kept}", TuningWarning, stacklevel=3)
        with replacing(path) as draft:
            draft.write_text(json.dumps(_document(winners | {key: winner}), indent=1), "utf-8")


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
    if path.exists() and not path.is_file():
        raise _Untouchable("it is not a regular file")
    try:
        document = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (RecursionError, ValueError) as error:
        raise ValueError(f"it is not valid JSON: {error}") from None
    version = _field(document, "format", int, float, least=1)
    if version > FORMAT:
        raise _Untouchable(f"its format is {brief(version)}, from a newer acl_py")
    winners = {}
    for section in _field(document, "devices", list):
        device, driver = _field(section, "device", str), _field(section, "driver", str)
        for entry in _field(section, "winners", list):
            winners[Key(device, driver, key_text(_field(entry, "config", dict)))] = Timing(
                _field(entry, "variant", str),
                _field(entry, "local_size", int, NoneType, least=1),
                float(_field(entry, "seconds", int, float)),
            )
    return winners


def _field(fields: object, key: str, *types: type, least: int = 0) -> Any:
    if not isinstance(fields, dict) or key not in fields:
        raise ValueError(f"expected an object with the key {key!r}, got {brief(fields)}")
    kind = type(value := fields[key])
    if kind not in types or (kind in (int, float) and not least <= value <= sys.float_info.max):
        raise ValueError(f"{key} cannot be {brief(value)}")
    return value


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
