"""Functions of shapes for use in rules. They cope with dynamic sizes."""

import functools
from collections.abc import Callable
from itertools import zip_longest
from typing import Any

from acl_py import integers
from acl_py.tensor_info import Shape
from acl_py.validate import terms
from acl_py.validate.terms import UNKNOWN, Term, dynamic_function


@dynamic_function
def length(shape: Shape) -> int:
    return len(shape)


product = dynamic_function(terms.product)


def elementwise(body: Callable[..., Any]) -> Callable[..., Term]:
    """Like `function`, for a body on single sizes. Given tuples, it gives a tuple.

    A single value goes with every item, and an item is dynamic if one that it comes from is. The
    tuples must be equally long, so guard the term with a rule that says so.
    """

    @functools.wraps(body)
    def mapped(*values: Any) -> Any:
        count = next((len(value) for value in values if type(value) is tuple), None)
        if count is None:
            return body(*values)
        columns = [value if type(value) is tuple else (value,) * count for value in values]
        return tuple(None if None in row else body(*row) for row in zip(*columns, strict=True))

    return dynamic_function(mapped)


ceildiv = elementwise(integers.ceildiv)


@elementwise
def sliding_size(
    size: int, window: int, stride: int, dilation: int, before: int, after: int
) -> int:
    """How many places a window takes on an axis that is padded `before` and `after`.

    It is 0 if the window does not fit.
    """
    return max(0, (before + size + after - dilation * (window - 1) - 1) // stride + 1)


@dynamic_function
def stretches_to(shape: Shape, target: Shape) -> object:
    """Whether NumPy can broadcast `shape` to `target`."""
    pairs = [pair for pair in zip(shape[::-1], target[::-1], strict=False) if pair[0] != 1]
    if len(shape) > len(target) or any(None not in pair and pair[0] != pair[1] for pair in pairs):
        return False
    return UNKNOWN if any(None in pair for pair in pairs) else True


@dynamic_function
def broadcastable(*shapes: Shape) -> object:
    """Whether NumPy can broadcast the shapes together."""
    if _all_one(shapes):
        return True
    verdict: object = True
    for sizes in _stretched_sizes(shapes):
        if len(set(sizes) - {None}) > 1:
            return False
        if None in sizes and len(sizes) > 1:
            verdict = UNKNOWN
    return verdict


@dynamic_function
def broadcast(*shapes: Shape) -> Shape:
    """The shape that broadcastable shapes have together."""
    if _all_one(shapes):
        return shapes[0]
    return tuple(
        next((size for size in sizes if size is not None), None) if sizes else 1
        for sizes in _stretched_sizes(shapes)
    )


def _all_one(shapes: tuple[Shape, ...]) -> bool:
    """The common case: every shape is the same, and known."""
    return len(set(shapes)) == 1 and None not in shapes[0]


def _stretched_sizes(shapes: tuple[Shape, ...]) -> list[list[int | None]]:
    """For each axis, with the shapes aligned at their ends, the sizes other than 1."""
    axes = zip_longest(*map(reversed, shapes), fillvalue=1)
    return [[size for size in sizes if size != 1] for sizes in axes][::-1]
