"""The JSON form of a configuration."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

import attrs

from acl_py.tensor_info import TensorInfo
from acl_py.validate.status import jsonable

if TYPE_CHECKING:
    from acl_py.validate.config import Config

FORMAT = 1

_KEYS = ("format", "op", "tensors", "attrs", "profile")
_TENSOR_KEYS = ("shape", "dtype", "padding", "layout", "strides", "offset")
# What a test case keeps beside its configuration. Any other key is taken for a misspelling.
_CASE_KEYS = (
    *("id", "note", "why", "accepted", "well_formed", "acl_miscomputes", "expected", "raises"),
    *("data", "variant", "window"),
)


def write(config: Config) -> dict[str, Any]:
    document = {
        "format": FORMAT,
        "op": config.op,
        "tensors": jsonable(config.operands),
        "attrs": jsonable(config.attributes),
    }
    return document if config.profile is None else document | {"profile": jsonable(config.profile)}


def read(document: object, config_types: Mapping[str, type[Config]]) -> Config:
    version = document.get("format", 1) if isinstance(document, Mapping) else 1
    if type(version) is not int or version < 1:
        raise ValueError(f"format must be a positive integer, got {version!r}")
    if version > FORMAT:
        raise ValueError(
            f"this configuration has format {version}, and this acl_py reads up to format "
            f"{FORMAT}: upgrade acl_py"
        )
    top = _fields(document, "a configuration", _KEYS, ("op", "tensors"), _CASE_KEYS)
    if not isinstance(top["op"], str) or top["op"] not in config_types:
        raise ValueError(f"unknown op {top['op']!r}; {_advice(top['op'], config_types)}")
    config_type = config_types[top["op"]]
    schema = config_type.schema()
    inputs = schema.operands if config_type.inferred_dst is None else schema.operands[:-1]
    tensors = _fields(top["tensors"], "tensors", schema.operands, inputs)
    required = [name for name, d in schema.attributes.items() if d.default is attrs.NOTHING]
    attributes = _fields(top.get("attrs", {}), "attrs", schema.attributes, required)
    infos = {
        name: _tensor(fields, name)
        for name, fields in tensors.items()
        if fields is not None or name in inputs
    }
    return config_type(**infos, **attributes, profile=top.get("profile"))  # type: ignore[arg-type]


def _tensor(fields: object, name: str) -> TensorInfo:
    arguments = _fields(fields, f"tensors.{name}", _TENSOR_KEYS, ("shape", "dtype"), ("data",))
    try:
        return TensorInfo(**arguments)
    except (TypeError, ValueError) as error:
        raise ValueError(f"tensors.{name}: {error}") from None


def _fields(
    value: object,
    where: str,
    known: Collection[str],
    required: Collection[str],
    ignored: Collection[str] = (),
) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise ValueError(f"{where} must be an object, got {type(value).__name__}")
    for key in value:
        if key not in known and key not in ignored:
            raise ValueError(f"unknown key {key!r} in {where}; {_advice(key, known)}")
    if missing := [key for key in required if key not in value]:
        raise ValueError(f"{where} lacks {', '.join(map(repr, missing))}")
    return {key: item for key, item in value.items() if key in known}


def _advice(word: object, known: Collection[str]) -> str:
    nearest = difflib.get_close_matches(str(word).lower(), known, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"use one of {', '.join(known)}"
