"""Reading configurations from files as people save them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from acl_py.display.text import brief
from acl_py.validate.io.json_form import FormError, advice, read
from acl_py.validate.profiles import PROFILES
from acl_py.validate.registry import CONFIG_TYPES
from acl_py.validate.status import MAX_DEPTH

if TYPE_CHECKING:
    from acl_py.validate.config import Config

MAX_BYTES = 32 * 2**20
_MAX_FAULTS = 20

# Between documents: white space, the BOM of a file that was appended, and DOS's end-of-file mark.
_GAP = re.compile(r"[\s\ufeff\x1a]*")
_NEXT_DOCUMENT = re.compile(r"\n\ufeff?(?=\{)")
_NESTS = (dict, list)
_TOO_DEEP = "this is nested too deeply to be a configuration"


class Entry(NamedTuple):
    """One configuration, with the whole object that it came from and that object's text."""

    line: int
    config: Config
    document: dict[str, Any]
    text: str

    def line_of(self, path: Sequence[str]) -> int:
        return self.line + _lines_before(self.text, path)


class Fault(NamedTuple):
    """What stopped one configuration from being read."""

    line: int
    message: str


def decode(file: BinaryIO) -> str:
    """The text of a file in UTF-8, -16 or -32. Raises ValueError if it is absurdly large."""
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES >> 20} MiB: split it into smaller files")
    # Every key and value that matters is ASCII, so a note in another code page does no harm.
    return data.decode(json.detect_encoding(data), "replace")


def parse(text: str) -> Iterator[Entry | Fault]:
    """Read one JSON object, JSON Lines or an array. A fault does not hide what comes after it."""
    faults = 0
    for result in _results(text.replace("\r\n", "\n").replace("\r", "\n")):
        if isinstance(result, Fault) and (faults := faults + 1) > _MAX_FAULTS:
            yield Fault(result.line, f"stopped reading, after {_MAX_FAULTS} faults")
            return
        yield result


def _results(text: str) -> Iterator[Entry | Fault]:
    decoder = json.JSONDecoder(object_pairs_hook=_folded)
    at, line, counted = _skip(text, 0), 1, 0
    in_array = text.startswith("[", at)
    at = _skip(text, at + in_array)
    found = False
    while at < len(text):
        line, counted = line + text.count("\n", counted, at), at
        if in_array and text[at] in ",]":
            in_array, at = text[at] == ",", _skip(text, at + 1)
            continue
        found = True
        try:
            document, end = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            following = _NEXT_DOCUMENT.search(text, at)
            end = following.start() if following else len(text)
            yield _syntax_fault(error, text, at, end, line)
            in_array = in_array and following is not None
        else:
            yield _entry(document, text[at:end], line)
        at = _skip(text, end)
    if in_array:
        yield Fault(line, "the array has no closing ']': the file may have been cut short")
    elif not found:
        yield Fault(1, "there is no configuration here")


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _folded(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if (name := key.strip().lower()) in fields:
            raise FormError(f"the key {brief(name)} is given twice in one object")
        fields[name] = value
    return fields


def _syntax_fault(error: Exception, text: str, start: int, end: int, line: int) -> Fault:
    if isinstance(error, RecursionError):
        return Fault(line, _TOO_DEEP)
    if not isinstance(error, json.JSONDecodeError):
        return Fault(line, str(error) if isinstance(error, FormError) else "a number is too long")
    if error.pos >= end:
        last = line + text[start:end].rstrip().count("\n")
        return Fault(last, "not valid JSON: it ends before its brackets are closed")
    near = text[error.pos : error.pos + 20].partition("\n")[0]
    reason = error.msg.removesuffix(" at").lower()
    return Fault(error.lineno, f"not valid JSON: {reason} at column {error.colno}, near {near!r}")


def _entry(document: Any, text: str, line: int) -> Entry | Fault:
    if _too_deep(document):
        return Fault(line, _TOO_DEEP)
    try:
        if isinstance(document, dict) and isinstance(document.get("op"), str):
            document["op"] = document["op"].strip().lower()
        return Entry(line, _respelt(read(document, CONFIG_TYPES)), document, text)
    except FormError as error:
        return Fault(line + _lines_before(text, error.path), str(error))


def _too_deep(document: object) -> bool:
    level = [document]
    for _ in range(MAX_DEPTH):
        nested = (v.values() if isinstance(v, dict) else v for v in level if isinstance(v, _NESTS))
        level = [item for items in nested for item in items]
    return bool(level)


def _respelt(config: Config) -> Config:
    """With words in their proper letter case. A bad attribute is left for its rule to report."""
    changes = {
        name: value.strip().lower()
        for name, value in config.attributes.items()
        if isinstance(value, str)
        and value.strip().lower() in config.schema().attributes[name].choices
    }
    if config.profile is not None:
        changes["profile"] = profile_named(config.profile)
    return config.replace(**changes)


def profile_named(spelling: object) -> str:
    if (name := str(spelling).strip().lower()) not in PROFILES:
        raise FormError(
            f"unknown profile {brief(spelling)}; {advice(name, PROFILES)}", ("profile",)
        )
    return name


def _lines_before(text: str, path: Sequence[str]) -> int:
    """How many lines of an object's text come before the key at the end of `path`."""
    at = 0
    for key in path:
        pattern = re.compile(rf'"\s*{re.escape(key[:100])}\s*"\s*:', re.IGNORECASE)
        if found := pattern.search(text, at):
            at = found.start()
    return text.count("\n", 0, at)
