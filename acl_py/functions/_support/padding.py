"""The per-axis arguments of convolutions and pooling, `padding` above all, as attributes."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from acl_py.display.text import brief
from acl_py.kernels.common.sliding import same_padding

Ints: TypeAlias = int | Sequence[int]
Padding: TypeAlias = int | Sequence[int | Sequence[int]] | Literal["same", "valid"]


def for_each_axis(value: Any, axes: int) -> Any:
    """As in PyTorch, a sequence of one goes for every axis."""
    return (value[0],) * axes if is_sequence(value) and len(value) == 1 else value


def pads(
    padding: Padding, sizes: Sequence[int], window: Ints, stride: Ints, dilation: Ints
) -> dict[str, Any]:
    """`pad_before` and `pad_after`, for an input of these spatial `sizes`.

    "same" gives `ceil(size / stride)` places, with an odd element of padding at the end. Bad
    numbers pass through, for the kernel's rules to report.
    """
    pairs: Any = padding
    if isinstance(padding, str):
        if padding not in ("same", "valid"):
            raise ValueError(f"padding by name is 'same' or 'valid', got {brief(padding)}")
        pairs = _same(sizes, window, stride, dilation) if padding == "same" else 0
    if not is_sequence(pairs):
        return {"pad_before": pairs, "pad_after": pairs}
    pairs = [pair if is_sequence(pair) else (pair, pair) for pair in pairs]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError(
            f"padding has an integer or a (before, after) pair for each axis, got {brief(padding)}"
        )
    return {"pad_before": tuple(p[0] for p in pairs), "pad_after": tuple(p[1] for p in pairs)}


def _same(sizes: Sequence[int], *values: Any) -> list[tuple[int, int]] | int:
    columns = [value if is_sequence(value) else [value] * len(sizes) for value in values]
    if any(len(column) != len(sizes) or not all(map(_is_count, column)) for column in columns):
        return 0
    totals = [same_padding(*map(int, axis)) for axis in zip(sizes, *columns, strict=True)]
    return [(total // 2, total - total // 2) for total in totals]


def is_sequence(value: object) -> bool:
    return isinstance(value, tuple | list) or getattr(value, "ndim", 0) > 0


def _is_count(value: object) -> bool:
    return isinstance(value, int | np.integer) and bool(value >= 1)
