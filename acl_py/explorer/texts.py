"""What is typed into the explorer's fields, to and from values."""

import json
import re
from collections.abc import Mapping
from typing import Any

from acl_py.tensor_info import LAYOUTS, TensorInfo, layout_name
from acl_py.validate.attributes import Domain
from acl_py.validate.io.json_form import advice

# An operand's fields in the order in which they are read, each with its placeholder.
ARGUMENTS = {
    "dtype": "",
    "shape": "scalar",
    "padding": "none",
    "layout": "row-major",
    "offset": "0",
    "strides": "from layout",
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,4300}")  # as many digits as `int` reads
_DYNAMIC = ("?", "none", "null")
_UNSET = "unset"


class FieldError(ValueError):
    """A message to show beside the field `argument`."""

    def __init__(self, argument: str, message: str) -> None:
        super().__init__(message)
        self.argument = argument


def written(info: TensorInfo) -> dict[str, str]:
    """The text of each of an operand's fields."""
    given = info.to_dict()
    return {
        "shape": _listed(["?" if size is None else size for size in info.shape]),
        "dtype": info.dtype.name,
        "padding": _listed([f"({before}, {after})" for before, after in given.get("padding", ())]),
        "layout": (layout_name(info.layout) or _listed(given["layout"]))
        if "layout" in given
        else "",
        "offset": str(given.get("offset", "")),
        "strides": _listed(given.get("strides", ())),
    }


def read_tensor(texts: Mapping[str, str]) -> TensorInfo:
    """The opposite of `written`. Raises FieldError for the first field that is at fault."""
    arguments: dict[str, Any] = {"shape": ()}
    for name in ARGUMENTS:
        if (text := texts[name].strip()) or name == "dtype":
            try:
                arguments[name] = _argument(name, text, len(arguments["shape"]))
            except ValueError as error:
                raise FieldError(name, str(error)) from None
    try:
        return TensorInfo(**arguments)
    except (TypeError, ValueError) as error:
        # Fields are taken away from the end, until what is left is a tensor.
        *_, culprit = present = [name for name in ARGUMENTS if name in arguments]
        message = str(error)
    while present := present[:-1]:
        try:
            TensorInfo(**{"shape": (), **{name: arguments[name] for name in present}})
            break
        except (TypeError, ValueError) as error:
            culprit, message = present[-1], str(error)
    raise FieldError(culprit, message)


def written_attribute(domain: Domain, value: object) -> str:
    """A choice by its name. Anything else is JSON, so that the string "3" is not taken for 3."""
    if any(type(value) is type(choice) and value == choice for choice in domain.choices):
        return _UNSET if value is None else str(value)
    return json.dumps(domain.flattened(value), default=repr, skipkeys=True, ensure_ascii=False)


def read_attribute(domain: Domain, text: str) -> object:
    """The opposite of `written_attribute`. A value of a wrong type is for its rule to refuse."""
    names = [written_attribute(domain, choice) for choice in domain.choices]
    word = text.strip().strip("'").lower()
    for name, choice in zip(names, domain.choices, strict=True):
        if word in (name.lower(), str(choice).lower()):
            return choice
    try:
        if domain.takes_tuples and "," in text and "[" not in text:
            return [(float if domain.float_tuples else _integer)(each) for each in _words(text)]
        return int(word) if _INTEGER.fullmatch(word) else json.loads(text)
    except (ValueError, RecursionError):
        options = ["an integer"] * domain.integers + ["a number"] * domain.floats
        options += ["integers, as in 1, 2"] * domain.tuples
        options += ["numbers, as in 0.5, 2"] * domain.float_tuples
        keys = ", ".join(each.name for each in domain.fields)
        options += [f"a JSON object of {keys}"] * bool(keys) + [", ".join(names)] * bool(names)
        raise ValueError(f"write {', or '.join(options)}") from None


def _argument(name: str, text: str, rank: int) -> object:
    words = _words(text.lower())
    if name == "dtype":
        return text
    if name == "offset":
        return _integer(text)
    if name == "shape":
        sizes = _words(re.sub(r"(?<=[\d?])\s*[x*\u00d7]\s*(?=[\d?])", ",", text.lower()))
        return [None if size in _DYNAMIC else _integer(size, ", or ? if dynamic") for size in sizes]
    if words == ["none"]:
        return None
    if name == "layout" and text[0].isalpha():
        if text.lower() not in LAYOUTS:
            raise ValueError(f"unknown layout; {advice(text, LAYOUTS)}")
        return text
    numbers = [_integer(word) for word in words]
    if name != "padding":
        return numbers
    if len(numbers) != 2 * rank:
        example = _listed(["(0, 0)"] * (rank - 1) + ["(0, 2)"]) if rank else "none"
        raise ValueError(f"write (before, after) for each axis, as in {example}")
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;()\[\]]+", text)


def _integer(word: str, otherwise: str = "") -> int:
    if not _INTEGER.fullmatch(word):
        raise ValueError(f"write an integer{otherwise}" + f", not {word[:20]!r}" * bool(word))
    return int(word)


def _listed(items: Any) -> str:
    return ", ".join(map(str, items))
