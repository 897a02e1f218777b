"""Reading what a caller wrote for a shape, a padding, a layout or a view, with clear errors."""

import operator
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from acl_py.display.text import brief
from acl_py.strides import Padding

Shape: TypeAlias = tuple[int | None, ...]

MAX_RANK = 8
LAYOUTS = {
    "nchw": (0, 1, 2, 3),
    "nhwc": (0, 2, 3, 1),
    "yxfb": (2, 3, 1, 0),
    "ncdhw": (0, 1, 2, 3, 4),
    "ndhwc": (0, 2, 3, 4, 1),
    "bfyx": (0, 1, 2, 3),
    "bfzyx": (0, 1, 2, 3, 4),
}
ADDRESS_LIMIT = 2**63


def expand_key(key: Any, rank: int) -> list[int | slice | None]:
    items = list(key) if isinstance(key, tuple) else [key]
    for at, item in enumerate(items):
        if not (item is None or item is ... or isinstance(item, slice)):
            items[at] = as_int(item, "an index into a view (or a slice, ... or None)")
    used = sum(item is not None and item is not ... for item in items)
    if used > rank or items.count(...) > 1:
        raise IndexError(f"too many indices for a tensor of rank {rank}")
    at = items.index(...) if ... in items else len(items)
    return [*items[:at], *[slice(None)] * (rank - used), *items[at + 1 :]]


def as_int(value: Any, what: str) -> int:
    if type(value) is int:
        return value
    if isinstance(value, np.integer) or (isinstance(value, int) and not isinstance(value, bool)):
        return int(operator.index(value))
    raise TypeError(f"{what} must be an integer, got {brief(value)}")


def as_count(value: object, what: str) -> int:
    count = as_int(value, what)
    if not 0 <= count < ADDRESS_LIMIT:
        raise ValueError(f"{what} must be from 0 to 2**63 - 1, got {brief(count)}")
    return count


def as_stride(value: object) -> int:
    stride = as_int(value, "a stride")
    if abs(stride) >= ADDRESS_LIMIT:
        raise ValueError(f"a stride of {brief(stride)} is too large to address with 64 bits")
    return stride


def _items(value: Any, what: str) -> tuple[Any, ...]:
    if type(value) is tuple:
        return value
    if isinstance(value, str | bytes | Mapping | set) or not isinstance(value, Iterable):
        raise TypeError(f"{what} must be a sequence, got {brief(value)}")
    return tuple(value)


def one_for_each_axis(value: object, rank: int, what: str) -> tuple[Any, ...]:
    items = _items(value, what)
    if len(items) != rank:
        raise ValueError(f"{what} needs one entry for each of {rank} axes, got {brief(value)}")
    return items


def as_shape(shape: object) -> Shape:
    sizes = _items(shape, "shape")
    if len(sizes) > MAX_RANK:
        raise ValueError(f"rank is at most {MAX_RANK}, got {len(sizes)}")
    for size in sizes:
        if type(size) is not int or not 0 <= size < ADDRESS_LIMIT:
            return tuple(
                None if n is None else as_count(n, "a size (None if dynamic)") for n in sizes
            )
    return sizes


def as_padding(padding: object, rank: int) -> Padding:
    if padding is None:
        return ((0, 0),) * rank
    pairs = [_items(p, "an axis's padding") for p in one_for_each_axis(padding, rank, "padding")]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError(f"padding must be (before, after) for each axis, got {brief(padding)}")
    return tuple(
        (as_count(before, "padding"), as_count(after, "padding")) for before, after in pairs
    )


def as_layout(layout: object, rank: int) -> tuple[int, ...]:
    if layout is None:
        return tuple(range(rank))
    if isinstance(layout, str):
        order = LAYOUTS.get(layout.lower())
        if order is None:
            raise ValueError(
                f"unknown layout {brief(layout)}: use {', '.join(LAYOUTS)}, or list axes"
            )
        if len(order) != rank:
            raise ValueError(f"layout {brief(layout)} is for rank {len(order)}, got rank {rank}")
        return order
    order = tuple(as_int(axis, "an axis of layout") for axis in _items(layout, "layout"))
    if sorted(order) != list(range(rank)):
        raise ValueError(f"layout must list each of {rank} axes once, got {brief(layout)}")
    return order
