"""What is typed into the explorer's fields, to and from values."""

import re
from collections.abc import Mapping
from typing import Any

from acl_py.tensor_info import LAYOUTS, TensorInfo, layout_name
from acl_py.validate.attributes import Domain
from acl_py.validate.json_form import advice

# An operand's fields in the order in which they are read, each with its placeholder.
ARGUMENTS = {
    "shape": "scalar",
    "dtype": "",
    "padding": "none",
    "layout": "row-major",
    "offset": "0",
    "strides": "from layout",
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,30}")
_DYNAMIC = ("?", "none", "null")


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
    arguments: dict[str, Any] = {"shape": (), "dtype": "bool"}
    info = TensorInfo(**arguments)
    for name in ARGUMENTS:
        if text := texts[name].strip():
            try:
                arguments[name] = _argument(name, text, info.rank)
                info = TensorInfo(**arguments)
            except (TypeError, ValueError) as error:
                raise FieldError(name, str(error)) from None
    return info


def read_attribute(domain: Domain, text: str) -> object:
    """The value of an attribute that takes integers, and perhaps some words too."""
    words = {str(choice).lower(): choice for choice in domain.choices}
    if (word := text.strip().strip("'\"").lower()) in words:
        return words[word]
    if words and not _INTEGER.fullmatch(word):
        raise ValueError(f"write an integer, or {', '.join(map(str, domain.choices))}")
    return _integer(word)


def _argument(name: str, text: str, rank: int) -> object:
    words = re.findall(r"[^\s,;()\[\]]+", text.lower())
    if name == "dtype":
        return text
    if name == "offset":
        return _integer(text)
    if name == "shape":
        sizes = [size for word in words for size in re.split(r"(?<=[\d?])x(?=[\d?])", word)]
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


def _integer(word: str, otherwise: str = "") -> int:
    if not _INTEGER.fullmatch(word):
        raise ValueError(f"write an integer{otherwise}" + f", not {word[:20]!r}" * bool(word))
    return int(word)


def _listed(items: Any) -> str:
    return ", ".join(map(str, items))
