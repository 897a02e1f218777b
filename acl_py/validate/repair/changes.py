"""What differs between two configurations, and how much of the meaning each difference costs."""

from __future__ import annotations

import difflib
import math
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np

from acl_py.display.text import brief
from acl_py.dtypes import ALL, DType
from acl_py.tensor_info import Shape, TensorInfo, layout_name

if TYPE_CHECKING:
    from acl_py.validate.config import Config

# From changes that leave every value as it was, to those that ask for another computation.
_ARRANGEMENT, _LOSSLESS, _NARROWING, _MEANING, _RESIZING = 1.0, 2.0, 3.0, 5.0, 5.5
_DTYPE_NAMES = {dtype.name for dtype in ALL}
_RESULT_DISCOUNT = 0.4  # an output that could be inferred only follows from the rest
_TIE = 0.01  # puts a value of the same form just ahead of one of another
# What other libraries call a choice, where its spelling is no guide.
_SYNONYMS = {"replicate": "edge", "circular": "wrap", "zeros": "constant", "swish": "silu"}
_SYNONYMS |= {"mirror": "reflect", "mean": "average"}


class Change(NamedTuple):
    """One difference. `path` is an attribute's name, or as in "dst.shape"."""

    path: str
    old: Any
    new: Any

    def __str__(self) -> str:
        return f"{self.path}: {self._shown(self.old)} -> {self._shown(self.new)}"

    @property
    def assignment(self) -> str:
        return f"{self.path} = {self._shown(self.new)}"

    def _shown(self, value: object) -> str:
        if self.path.endswith(".layout") and isinstance(value, tuple):
            return str(layout_name(value) or value)
        return value.name if isinstance(value, np.dtype) else brief(value)


def differences(old: Config, new: Config) -> list[Change]:
    """The changes from `old` to `new`, which give the same operands of the same operator."""
    schema, changes = old.schema(), []
    for name in schema.operands:
        if (a := getattr(old, name)) is not (b := getattr(new, name)):
            changes += _tensor_differences(name, a, b)
    for name in schema.attributes:
        a, b = getattr(old, name), getattr(new, name)
        if a is not b and (_types(a) != _types(b) or a != b):
            changes.append(Change(name, a, b))
    return changes


def _types(value: object) -> object:
    return tuple(map(type, value)) if type(value) is tuple else type(value)


def _tensor_differences(name: str, old: TensorInfo, new: TensorInfo) -> list[Change]:
    before, after = _arguments(old), _arguments(new)
    changed = [key for key in before if before[key] != after[key]]
    if "layout" in changed and old.rank == new.rank:  # name row-major, rather than print None
        before["layout"], after["layout"] = old.layout, new.layout
    return [Change(f"{name}.{key}", before[key], after[key]) for key in changed]


def _arguments(info: TensorInfo) -> dict[str, Any]:
    return {
        "shape": info.shape,
        "dtype": info.dtype,
        "padding": info.padding if info.padded else None,
        "layout": None if info.layout == tuple(range(info.rank)) else info.layout,
        "strides": info.strides if info.layout is None else None,
        "offset": info.offset,
    }


def other_end(name: str) -> str | None:
    """The attribute that does at the end of an axis what `name` does at its start."""
    return f"{name.removesuffix('before')}after" if name.endswith("before") else None


def distance(config: Config, changes: list[Change], *, blames_number: bool) -> float:
    """How far these changes take `config` from the computation that was asked for.

    With `blames_number`, a broken rule reads an integer attribute, such as an axis. Axes of size 1
    are then not harmless: they would make a wrong number fit.
    """
    follows = tuple(f"{name}." for name in config.schema().inferred)
    mirrored = [(other_end(path), new) for path, _, new in changes]  # two even ends count once
    return sum(
        _cost(change, blames_number) * (_RESULT_DISCOUNT if change.path.startswith(follows) else 1)
        for change in changes
        if (change.path, change.new) not in mirrored
    )


def _cost(change: Change, blames_number: bool) -> float:
    path, old, new = change
    argument = path.partition(".")[2]
    if argument == "shape":
        return max(_shape_cost(old, new), _RESIZING * (blames_number and len(old) != len(new)))
    if argument == "dtype":
        return _dtype_cost(old, new)
    if argument:
        return _ARRANGEMENT + (argument == "padding" and new is not None) / 10
    return _attribute_cost(old, new)


def _attribute_cost(old: Any, new: Any) -> float:
    if attrs.has(type(new)):  # a value of another type is taken for its first field
        given = attrs.astuple(old, recurse=False) if (kept := type(old) is type(new)) else (old,)
        pairs = zip(given, attrs.astuple(new, recurse=False), strict=False)
        return sum(_attribute_cost(a, b) for a, b in pairs if a is not b) - _TIE * kept
    if type(new) is tuple and not new:  # the operator would have nothing to do
        return _RESIZING + 2
    if type(old) is tuple and type(new) is tuple and len(old) == len(new):
        costs = [_attribute_cost(a, b) for a, b in zip(old, new, strict=True)]
        return sum(costs) / len(costs) - _TIE
    if isinstance(old, int | float) and isinstance(new, int | float) and old == new:
        return _NARROWING  # only the type was wrong
    if type(new) is int and (type(old) is int or (type(old) is float and math.isfinite(old))):
        return _MEANING - 1 / (1 + abs(new - round(old)))
    if isinstance(old, str) and isinstance(new, str) and {old, new} <= _DTYPE_NAMES:
        return _dtype_cost(np.dtype(old), np.dtype(new))
    if isinstance(old, str):  # perhaps a slip of the pen
        word = old[:40].lower()
        spellings = word, _SYNONYMS.get(word, word)
        return _MEANING - max(difflib.SequenceMatcher(None, s, str(new)).ratio() for s in spellings)
    return _MEANING


def _dtype_cost(old: DType, new: DType) -> float:
    width = abs(new.itemsize - old.itemsize) / 100 + (old.kind != new.kind) / 10
    same_family = (old.kind in "iu" and new.kind in "iu") or old.kind == new.kind
    if np.can_cast(old, new):
        return _LOSSLESS + width + (not same_family)
    return (_NARROWING if same_family else _RESIZING) + width


def _shape_cost(old: Shape, new: Shape) -> float:
    if (1,) * len(new) + old == (1,) * len(old) + new:  # they differ only in leading 1s
        return _LOSSLESS
    if len(old) == 1 and new == (*old, 1):
        return _NARROWING
    if new == (*old[:-2], *old[:-3:-1]):  # transposed
        return _MEANING - 0.25
    if [size for size in old if size != 1] == [size for size in new if size != 1]:
        return _MEANING
    if len(old) == len(new):
        moved = sum(a is not None and a != b for a, b in zip(old, new, strict=True))
    else:
        moved = max(abs(len(old) - len(new)), len(set(old) ^ set(new)))
    if not moved:
        return _LOSSLESS
    before, after = (math.log2(math.prod(size or 1 for size in shape)) for shape in (old, new))
    return _RESIZING + moved / 2 + (0 in new) + min(abs(after - before) / 8, 1)
