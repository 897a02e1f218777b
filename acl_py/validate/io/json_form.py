"""The JSON form of a configuration."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

import attrs

from acl_py.display.text import brief
from acl_py.dtypes import ALL
from acl_py.tensor_info import LAYOUTS, TensorInfo
from acl_py.validate.status import jsonable

if TYPE_CHECKING:
    from acl_py.validate.config import Config

FORMAT = 1

_KEYS = ("format", "op", "tensors", "attrs", "profile")
_TENSOR_KEYS = ("shape", "dtype", "padding", "layout", "offset", "strides")
_SPELLINGS = {"dtype": [dtype.name for dtype in ALL], "layout": list(LAYOUTS)}
# What a test case keeps beside its configuration. Any other key is taken for a misspelling.
_CASE_KEYS = (
    *("id", "note", "why", "accepted", "well_formed", "acl_miscomputes", "expected", "raises"),
    *("data", "variant", "window"),
)


def write(config: Config) -> dict[str, Any]:
    domains = config.schema().attributes
    document = {
        "format": FORMAT,
        "op": config.op,
        "tensors": jsonable(config.operands),
        "attrs": jsonable(
            {name: domains[name].flattened(v) for name, v in config.attributes.items()}
        ),
    }
    return document if config.profile is None else document | {"profile": jsonable(config.profile)}


class FormError(ValueError):
    """A malformed configuration. `path` holds the keys that lead to the fault."""

    def __init__(self, message: str, path: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.path = path


def read(document: object, config_types: Mapping[str, type[Config]]) -> Config:
    version = document.get("format", 1) if isinstance(document, Mapping) else 1
    if type(version) is not int or version < 1:
        raise FormError(f"format must be a positive integer, got {brief(version)}", ("format",))
    if version > FORMAT:
        raise FormError(
            f"this configuration has format {brief(version)}, and this acl_py reads up to format "
            f"{FORMAT}: upgrade acl_py",
            ("format",),
        )
    top = _fields(document, (), _KEYS, ("op", "tensors"), _CASE_KEYS)
    if not isinstance(top["op"], str) or top["op"] not in config_types:
        raise FormError(
            f"unknown op {brief(top['op'])}; {advice(top['op'], config_types)}", ("op",)
        )
    config_type = config_types[top["op"]]
    schema = config_type.schema()
    inputs = [name for name in schema.operands if name not in schema.omissible]
    tensors = _fields(top["tensors"], ("tensors",), schema.operands, inputs)
    required = [name for name, d in schema.attributes.items() if d.default is attrs.NOTHING]
    attributes = _fields(top.get("attrs", {}), ("attrs",), schema.attributes, required)
    infos = {
        name: _tensor(fields, ("tensors", name))
        for name, fields in tensors.items()
        if fields is not None or name in inputs
    }
    return config_type(**infos, **attributes, profile=top.get("profile"))  # type: ignore[arg-type]


def _tensor(fields: object, path: tuple[str, ...]) -> TensorInfo:
    arguments = _fields(fields, path, _TENSOR_KEYS, ("shape", "dtype"), ("data",))
    # One argument is added at a time, to learn which is at fault. Strides may need the offset.
    so_far: dict[str, Any] = {"shape": ()}
    for key in dict.fromkeys(key for key in ("dtype", *_TENSOR_KEYS) if key in arguments):
        value = so_far[key] = arguments[key]
        try:
            info = TensorInfo(**so_far)
        except (TypeError, ValueError) as error:
            message = str(error)
            if "use" in message.split() and (near := nearest(value, _SPELLINGS.get(key, ()))):
                message = f"unknown {key} {brief(value)}; did you mean {near!r}?"
            raise FormError(f"{'.'.join(path)}: {message}", (*path, key)) from None
    return info


def _fields(
    value: object,
    path: tuple[str, ...],
    known: Collection[str],
    required: Collection[str],
    ignored: Collection[str] = (),
) -> dict[str, Any]:
    where = ".".join(path) or "a configuration"
    if not isinstance(value, Mapping):
        raise FormError(f"{where} must be an object, got {type(value).__name__}", path)
    for key in value:
        if key not in known and key not in ignored:
            help_ = advice(key, [*known, *ignored] if nearest(key, ignored) else known)
            raise FormError(f"unknown key {brief(key)} in {where}; {help_}", (*path, str(key)))
    if missing := [key for key in required if key not in value]:
        raise FormError(f"{where} lacks {', '.join(map(repr, missing))}", path)
    return {key: item for key, item in value.items() if key in known}


def nearest(word: object, known: Collection[str]) -> str | None:
    """The known spelling that `word` may be a slip for."""
    text = word[:100] if isinstance(word, str) else brief(word)
    return next(iter(difflib.get_close_matches(text.lower(), known, n=1)), None)


def advice(word: object, known: Collection[str]) -> str:
    if near := nearest(word, known):
        return f"did you mean {near!r}?"
    return f"use one of {', '.join(known)}" if known else "it takes none"
