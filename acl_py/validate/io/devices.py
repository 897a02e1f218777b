"""The file that describes a board's devices to a machine without them."""

import json
import os
import typing
from collections.abc import Iterable
from typing import Any

import attrs

from acl_py.display.text import brief
from acl_py.validate.device_rules import DeviceInfo
from acl_py.validate.io.files import decode

_FORMAT = 1


def written(devices: Iterable[DeviceInfo]) -> str:
    return json.dumps({"format": _FORMAT, "devices": [*map(attrs.asdict, devices)]}, indent=2)


def read(path: str | os.PathLike[str]) -> list[DeviceInfo]:
    """Raises ValueError with the cause."""
    try:
        with open(path, "rb") as file:
            document = json.loads(decode(file))
        if not isinstance(document, dict) or not isinstance(document.get("devices"), list):
            raise ValueError('it has no list of "devices"')
        if document.get("format") != _FORMAT:
            raise ValueError(f"its format is {brief(document.get('format'))}, not {_FORMAT}")
        if not document["devices"]:
            raise ValueError("it lists no device")
        return [*map(_device, document["devices"])]
    except (OSError, ValueError, RecursionError) as error:
        reason = getattr(error, "strerror", error)
        advice = "save it with `acl-py devices --json`"
        is_json = "not valid JSON: " * isinstance(error, json.JSONDecodeError)
        raise ValueError(f"cannot read {os.fspath(path)!r}: {is_json}{reason}; {advice}") from None


def _device(entry: object) -> DeviceInfo:
    """Keys that a later release adds are passed over."""
    fields: dict[str, Any] = {}
    for field in attrs.fields(DeviceInfo):
        if not isinstance(entry, dict) or field.name not in entry:
            if field.default is attrs.NOTHING:
                raise ValueError(f'a device has no "{field.name}"')
            continue
        value = entry[field.name]
        fields[field.name] = value = tuple(value) if isinstance(value, list) else value
        if not _is_a(field.type, value):
            raise ValueError(f'a device\'s "{field.name}" cannot be {brief(value)}')
    return DeviceInfo(**fields)


def _is_a(kind: object, value: Any) -> bool:
    if typing.get_origin(kind) is tuple:
        return type(value) is tuple and all(type(each) is str for each in value)
    if choices := typing.get_args(kind):
        return value in choices
    return type(value) is kind and (kind is not int or 0 <= value < 2**64)
