"""Functions of shapes for use in rules. They cope with dynamic sizes."""

from itertools import zip_longest

from acl_py.tensor_info import Shape
from acl_py.validate import terms
from acl_py.validate.terms import UNKNOWN, dynamic_function


@dynamic_function
def length(shape: Shape) -> int:
    return len(shape)


product = dynamic_function(terms.product)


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
