"""What differs between two configurations, and how much of the meaning each difference costs."""

from __future__ import annotations

import difflib
import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from acl_py.dtypes import ALL, DType
from acl_py.tensor_info import Shape, TensorInfo, layout_name

if TYPE_CHECKING:
    from acl_py.validate.config import Config

# From changes that leave every value as it was, to those that ask for another computation.
_ARRANGEMENT, _LOSSLESS, _NARROWING, _MEANING, _RESIZING = 1.0, 2.0, 3.0, 5.0, 5.5
_DTYPE_NAMES = {dtype.name for dtype in ALL}
_RESULT_DISCOUNT = 0.4  # a dst that could be inferred only follows from the rest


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
        return value.name if isinstance(value, np.dtype) else repr(value)


def differences(old: Config, new: Config) -> list[Change]:
    """The changes from `old` to `new`, which give the same operands of the same operator."""
    schema, changes = old.schema(), []
    for name in schema.operands:
        if (a := getattr(old, name)) is not (b := getattr(new, name)):
            changes += _tensor_differences(name, a, b)
    for name in schema.attributes:
        a, b = getattr(old, name), getattr(new, name)
        if a is not b and (type(a) is not type(b) or a != b):
            changes.append(Change(name, a, b))
    return changes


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


def distance(config: Config, changes: list[Change]) -> float:
    """How far these changes take `config` from the computation that was asked for."""
    follows = "dst." if config.inferred_dst is not None else "?"
    return sum(
        _cost(change) * (_RESULT_DISCOUNT if change.path.startswith(follows) else 1)
        for change in changes
    )


def _cost(change: Change) -> float:
    path, old, new = change
    argument = path.partition(".")[2]
    if argument == "shape":
        return _shape_cost(old, new)
    if argument == "dtype":
        return _dtype_cost(old, new)
    if argument:
        return _ARRANGEMENT + (argument == "padding" and new is not None) / 10
    if type(old) is int and type(new) is int:
        return _MEANING - 1 / (1 + abs(new - old))
    if isinstance(old, str) and isinstance(new, str) and {old, new} <= _DTYPE_NAMES:
        return _dtype_cost(np.dtype(old), np.dtype(new))
    if isinstance(old, str | float):  # perhaps a slip of the pen
        return _MEANING - difflib.SequenceMatcher(None, str(old)[:40].lower(), str(new)).ratio()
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
    if new == (*old, 1):
        return _NARROWING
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
