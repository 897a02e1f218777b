"""Edits that might mend a broken rule, found by reading its terms backwards.

These are guesses, and may be wrong or impossible: `suggestions` validates what comes of them.
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from acl_py.dtypes import ALL
from acl_py.tensor_info import LAYOUTS, MAX_RANK, Shape, TensorInfo
from acl_py.validate.attributes import Domain
from acl_py.validate.terms import OPERANDS, UNKNOWN, Every, Scope, Term

_ORDERINGS = ("<", "<=", ">", ">=")
_LARGEST_FACTOR = 2**10  # of the two that make a size, the smaller is sought only up to here


class Edit(NamedTuple):
    """A new value for an attribute, or for one of an operand's constructor arguments."""

    field: str
    argument: str | None
    value: Any


class Editor:
    """Proposes edits to the configuration whose values are in `scope`.

    `inferred` has the term that each output came from, if the configuration leaves it out.
    """

    def __init__(
        self, scope: Scope, attributes: Mapping[str, Domain], inferred: Mapping[str, Term]
    ) -> None:
        self._scope, self._attributes = scope, attributes
        self._sources = {
            f"{name}.{member}": part
            for name, term in inferred.items()
            for member, part in zip(("shape", "dtype", "layout"), term.parts, strict=False)
        }
        self._infos: dict[str, TensorInfo] = {
            name: scope[name] for name in scope[OPERANDS] if scope[name] is not None
        }

    def satisfy(self, term: Term, truth: bool = True) -> Iterator[Edit]:
        """Edits that bring a condition nearer to `truth`."""
        if self._value(term) is truth:
            return
        kind, parts = term.kind, term.parts
        if isinstance(term, Every):
            culprits = [each for each in term.instances(self._scope) if self._value(each) is False]
            for each in culprits[:1]:  # all must be mended, so one order is enough
                yield from self.satisfy(each, truth)
        elif kind in ("name", "not"):
            yield from self.satisfy(parts[0], truth != (kind == "not"))
        elif kind in ("and", "or", "implies"):
            yield from self.satisfy(parts[1], truth)
            yield from self.satisfy(parts[0], truth != (kind == "implies"))
        elif kind in ("==", "!=") and truth == (kind == "=="):
            left, right = map(self._value, parts)
            yield from self._solve(parts[0], right)
            yield from self._solve(parts[1], left)
            if isinstance(left, np.dtype) and isinstance(right, np.dtype):  # or widen both
                yield from self._solve(parts[0], np.promote_types(left, right))
        elif kind == "in" and truth:
            for option in self._value(parts[1]):
                yield from self._solve(parts[0], option)
        elif kind in _ORDERINGS:
            left, right = map(self._value, parts)
            if type(left) is int and type(right) is int:
                gap = (kind in ("<", ">")) == truth
                step = -gap if (kind[0] == "<") == truth else +gap
                yield from self._solve(parts[0], right + step)
                yield from self._solve(parts[1], left - step)
            elif isinstance(left, float):
                yield from self._vary(term)
        else:
            if kind == "call":  # it may compare an operand's shape with another shape
                for part, other in itertools.permutations(parts, 2):
                    is_shape = part.kind == "field" and part.text.endswith(".shape")
                    if is_shape and type(shape := self._value(other)) is tuple:
                        yield from self._assign(part, shape)
            yield from self._vary(term)

    def _value(self, term: Term) -> Any:
        return _value(term, self._scope)

    def _solve(self, term: Term, value: Any) -> Iterator[Edit]:
        """Edits after which `term` may equal `value`."""
        kind, parts = term.kind, term.parts
        if value is UNKNOWN or kind == "constant":
            return
        if kind == "field":
            yield from self._assign(term, value)
            return
        if kind == "name":
            yield from self._solve(parts[0], value)
            return
        values = [self._value(part) for part in parts]
        inverses = [] if any(v is UNKNOWN for v in values) else list(_invert(kind, values, value))
        for at, wanted in inverses:
            yield from self._solve(parts[at], wanted)
        if kind == "call" or not inverses:
            yield from self._vary(term)

    def _assign(self, term: Term, value: Any) -> Iterator[Edit]:
        name, _, member = term.text.partition(".")
        if name in self._attributes:
            yield Edit(name, None, value)
        elif term.text in self._sources:
            yield from self._solve(self._sources[term.text], value)
        elif (info := self._infos.get(name)) is None:
            return
        elif member in ("shape", "dtype", "padding", "layout"):
            yield Edit(name, member, value)
            if member == "shape":  # a forgotten last axis, as of flat indices, has no inverse
                yield Edit(name, member, (*info.shape, 1))
                if info.rank >= 2 and name != self._scope[OPERANDS][0]:  # nor has a transposition
                    yield Edit(name, member, (*info.shape[:-2], *info.shape[:-3:-1]))
        elif member == "rank" and type(value) is int:
            yield from (Edit(name, "shape", shape) for shape in _of_rank(info.shape, value))
        elif member in ("size", "nbytes") and info.rank and not info.dynamic and info.size:
            longest = info.sizes.index(max(info.sizes))
            size = max(1, info.sizes[longest] * value // getattr(info, member))
            yield Edit(name, "shape", _with(info.shape, longest, size))
        else:
            yield from self._vary(term)

    def _vary(self, term: Term) -> Iterator[Edit]:
        """Small changes to whatever `term` reads, for when it cannot be read backwards."""
        if term.kind != "field":
            for part in term.parts:
                yield from self._vary(part)
            return
        name, _, member = term.text.partition(".")
        if name in self._attributes:
            values = self._other_values(self._attributes[name], self._scope[name])
            yield from (Edit(name, None, value) for value in values)
        elif (info := self._infos.get(name)) is not None:
            if member in ("", "padding", "padded"):
                yield from (Edit(name, "padding", padding) for padding in _less_padding(info))
            if member in ("", "layout"):
                orders = {tuple(range(info.rank)), *LAYOUTS.values()}
                yield from (Edit(name, "layout", o) for o in sorted(orders) if len(o) == info.rank)
            if member == "dtype":
                yield from (Edit(name, "dtype", dtype) for dtype in ALL)
            if member in ("", "shape", "rank", "size", "nbytes", "dynamic"):
                others = [each.shape for other, each in self._infos.items() if other != name]
                shapes = _static if member == "dynamic" else _nearby_shapes
                yield from (Edit(name, "shape", shape) for shape in shapes(info.shape, others))

    def _other_values(self, domain: Domain, value: Any) -> Iterator[object]:
        ranks = [info.rank for info in self._infos.values()]
        if type(value) is tuple and len(value) > 2 * MAX_RANK:  # nothing like it is valid
            value = None
        yield from domain.choices
        if domain.nested:  # a value of another type is taken for the first field
            is_nested = type(value) is domain.nested
            given: Any = domain.flattened(value) if is_nested else {domain.fields[0].name: value}
            yield domain.normalise(given)
            for field in domain.fields:
                if field.name in given and not field.test()(given[field.name]):
                    for other in self._other_values(field, given[field.name]):
                        yield domain.normalise(given | {field.name: other})
        if domain.floats or domain.takes_tuples or domain.nested:
            yield from (domain.default, 1.0, ())
        if domain.takes_tuples and type(value) is tuple:
            yield from ((1,) * len(value), (0,) * len(value), value[:-1], value + value[-1:])
        elif domain.takes_tuples and not domain.integers:  # for the spatial axes, or for all
            yield from ((1,) * count for count in (ranks[0] - 2, ranks[0]))
        if domain.tuples and type(value) is tuple:
            yield tuple(_whole(item) for item in value)
            yield tuple(max(-ranks[0], min(_whole(item), ranks[0] - 1)) for item in value)
        if domain.integers:
            near = _whole(value)
            yield from (near, near - 1, near + 1, 1, 2, 0, -1, ranks[0] - 1, -ranks[0])


def _whole(value: Any) -> int:
    try:
        return 0 if getattr(value, "ndim", 0) else int(value)
    except (TypeError, ValueError, OverflowError):
        return 0


def failures(term: Term, scope: Scope) -> int:
    """In how many separate ways a false condition fails: each may take an edit of its own."""
    if isinstance(term, Every):
        return sum(each.evaluate(scope) is False for each in term.instances(scope))
    if term.kind != "and":
        return 1
    return sum(failures(part, scope) for part in term.parts if _value(part, scope) is False)


def _value(term: Term, scope: Scope) -> Any:
    try:
        return term.evaluate(scope)
    except Exception:  # the side that a connective skips may have no value at all
        return UNKNOWN


def _invert(kind: str, parts: list[Any], value: Any) -> Iterator[tuple[int, Any]]:
    """Which of an operation's arguments to change, and to what, for it to give `value`."""
    types = (*map(type, parts), type(value))
    if kind == "call":
        for at, part in enumerate(parts):
            if type(part) is tuple and type(value) is tuple:  # it may pass a shape through
                yield at, value
            elif type(part) is tuple and type(value) is int:  # it may count the axes
                yield from ((at, shape) for shape in _of_rank(part, value))
    elif kind == "tuple" and type(value) is tuple and len(value) == len(parts):
        yield from ((at, item) for at, item in enumerate(value) if item != parts[at])
    elif kind == "[]" and types[:2] == (tuple, int) and -len(parts[0]) <= parts[1] < len(parts[0]):
        yield 0, _with(parts[0], parts[1], value)
    elif kind == "[:]" and types[0] is tuple and type(value) is tuple:
        items = parts[0]
        start, stop, _ = slice(*parts[1:]).indices(len(items))
        yield 0, items[:start] + value + items[max(start, stop) :]
        if len(value) <= stop:
            yield 1, stop - len(value)
    elif kind == "+" and types == (tuple, tuple, tuple):
        left, right = parts
        if (head := value[: max(0, len(value) - len(right))]) != left:
            yield 0, head
        if (tail := value[len(left) :]) != right:
            yield 1, tail
    elif kind == "negative" and types == (int, int):
        yield 0, -value
    elif types == (int, int, int):
        yield from _invert_arithmetic(kind, parts[0], parts[1], value)


def _invert_arithmetic(kind: str, a: int, b: int, value: int) -> Iterable[tuple[int, int]]:
    if kind == "+":
        return (0, value - b), (1, value - a)
    if kind == "-":
        return (0, value + b), (1, a - value)
    if kind == "*" and a and b:
        return (0, value // b), (1, value // a)
    if kind == "//" and value:
        return (0, value * b), (1, a // value)
    if kind == "%" and b > 0 and (whole := a - value) > 0:
        small = [n for n in range(1, min(math.isqrt(whole), _LARGEST_FACTOR) + 1) if whole % n == 0]
        divisors = sorted({*small, *(whole // n for n in small)}, key=lambda n: (abs(n - b), n))
        return *((1, n) for n in divisors[:3]), (0, a + -whole % b)
    return ()


def _with(items: tuple[Any, ...], at: int, value: object) -> tuple[Any, ...]:
    changed = list(items)
    changed[at] = value
    return tuple(changed)


def _of_rank(shape: Shape, rank: int) -> Iterator[Shape]:
    """Shapes of another rank: first those that hold the same elements."""
    extra = len(shape) - rank
    if not 0 <= rank <= MAX_RANK or not extra:
        return
    if extra < 0:
        yield from ((1,) * -extra + shape, shape + (1,) * -extra, (2,) * -extra + shape)
        return
    if len(ones := [axis for axis, size in enumerate(shape) if size == 1][:extra]) == extra:
        yield tuple(size for axis, size in enumerate(shape) if axis not in ones)
    if rank:
        yield _merged(shape[: extra + 1]), *shape[extra + 1 :]
        yield *shape[: rank - 1], _merged(shape[rank - 1 :])
    yield shape[extra:]


def _merged(sizes: Shape) -> int | None:
    return None if None in sizes else math.prod(size or 0 for size in sizes)


def _static(shape: Shape, others: list[Shape]) -> Iterator[Shape]:
    """`shape` with its dynamic sizes filled in: as the other operands have them, or else small."""
    for other in others:
        for aligned in (_aligned(other, len(shape)), other + (None,) * len(shape)):
            yield tuple(b or 2 if a is None else a for a, b in zip(shape, aligned, strict=False))
    yield from (tuple(fill if size is None else size for size in shape) for fill in (1, 2, 3))


def _aligned(shape: Shape, rank: int) -> Shape:
    """`shape` cut or extended to `rank` at its outer end, as broadcasting lines axes up."""
    return ((1,) * rank + shape)[len(shape) :]


def _nearby_shapes(shape: Shape, others: list[Shape]) -> Iterator[Shape]:
    if 0 in shape:
        yield tuple(1 if size == 0 else size for size in shape)
    if shape[:1] == (1,):
        yield from (shape[1:], (2, *shape[1:]))
    for other in others:
        theirs = _aligned(other, len(shape))
        clashes = [
            axis
            for axis, sizes in enumerate(zip(shape, theirs, strict=True))
            if len(set(sizes) - {1, None}) > 1
        ]
        # An operator may line up every axis, or all but the one along which it works.
        for spared in (None, *clashes) if clashes else ():
            yield tuple(
                theirs[axis] if axis in clashes and axis != spared else size
                for axis, size in enumerate(shape)
            )
        yield other


def _less_padding(info: TensorInfo) -> Iterator[object]:
    yield None
    padding = info.padding or ()
    padded = [axis for axis, pair in enumerate(padding) if any(pair)]
    if len(padded) > 1:
        yield from (_with(padding, axis, (0, 0)) for axis in padded)
