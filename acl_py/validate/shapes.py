"""Functions of shapes for use in rules. They cope with dynamic sizes."""

import math
from itertools import zip_longest

from acl_py.tensor_info import Shape
from acl_py.validate.terms import UNKNOWN, dynamic_function


@dynamic_function
def length(shape: Shape) -> int:
    return len(shape)


@dynamic_function
def product(shape: Shape) -> object:
    sizes = [size for size in shape if size is not None]
    return math.prod(sizes) if 0 in sizes or len(sizes) == len(shape) else UNKNOWN


@dynamic_function
def broadcastable(*shapes: Shape) -> object:
    """Whether NumPy can broadcast the shapes together."""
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
    return tuple(
        next((size for size in sizes if size is not None), None) if sizes else 1
        for sizes in _stretched_sizes(shapes)
    )


def _stretched_sizes(shapes: tuple[Shape, ...]) -> list[list[int | None]]:
    """For each axis, with the shapes aligned at their ends, the sizes other than 1."""
    axes = zip_longest(*map(reversed, shapes), fillvalue=1)
    return [[size for size in sizes if size != 1] for sizes in axes][::-1]
