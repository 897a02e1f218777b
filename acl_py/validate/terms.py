"""Terms: expressions over a configuration that can be evaluated, printed and reported.

All of the project's operator overloading is here. Evaluation has three values: a term that
depends on a dynamic size is `UNKNOWN`, which is never taken for false.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Final

import numpy as np

from acl_py.dtypes import NAMES
from acl_py.validate.code import UNKNOWN as UNKNOWN
from acl_py.validate.code import Code, constant, fill, strict
from acl_py.validate.code import Scope as Scope

if TYPE_CHECKING:
    from acl_py.validate.rules import Rule


OPERANDS: Final = "<operands>"  # the scope's entry that lists the operands' names

_IMPLIES, _OR, _AND, _NOT, _COMPARE, _SUM, _PRODUCT, _ATOM = range(8)


class Term:
    """An expression. Build one from `Operand` and `Attribute` with Python's operators.

    `&`, `|` and `~` stand for and, or and not. `&`, `|` and `implies` skip their right side when
    the left decides.

    Attributes:
        code: Computes it. A function of the scope may be given in its place.
        text: The expression as it is printed.
        kind: The operator's symbol, or "field", "name", "constant", "call" or "every".
        parts: The terms that it is built from.
        reads: The fields that it depends on.
        needs: The rules that must hold for it to have a value.
    """

    def __init__(
        self,
        code: Code | Callable[[Scope], Any],
        text: str,
        kind: str,
        parts: tuple[Term, ...] = (),
        binding: int = _ATOM,
    ) -> None:
        self.code = code if isinstance(code, Code) else fill("{call}(scope)", call=code)
        self.text, self.kind, self.parts = text, kind, parts
        self._binding = binding
        self.reads: frozenset[str] = frozenset().union(*(part.reads for part in parts))
        needs = {rule: None for part in parts for rule in part.needs}
        self.needs: tuple[Rule, ...] = (*needs,)

    @functools.cached_property
    def evaluate(self) -> Callable[[Scope], Any]:
        """Gives the value in a scope."""
        return self.code.compile()

    def report(self, scope: Scope) -> dict[str, Any]:
        """The fields and named terms that the value rests on, as plain values."""
        if self.kind in ("field", "name"):
            return {self.text: _plain(self.evaluate(scope))}
        parts = self.parts
        if self.kind in _DECIDED_BY and parts[0].evaluate(scope) is _DECIDED_BY[self.kind]:
            parts = parts[:1]  # the other side may have no value
        values: dict[str, Any] = {}
        for part in parts:
            for term in part._reported:
                values |= term.report(scope)
        return values

    @functools.cached_property
    def _reported(self) -> tuple[Term, ...]:
        """The outermost terms in this one that have a report of their own."""
        if self.kind in ("field", "name", "every", *_DECIDED_BY):
            return (self,)
        return tuple(term for part in self.parts for term in part._reported)

    def definitions(self) -> Iterator[str]:
        """What each name in `text` stands for, as "name = expression"."""
        if self.kind == "name" and self.text != self.parts[0].text:
            yield f"{self.text} = {self.parts[0].text}"
        for part in self.parts:
            yield from part.definitions()

    def named(self, name: str, *, given: Rule | Iterable[Rule] = ()) -> Term:
        """Print and report this as `name`. If a rule in `given` fails, its users are blocked."""
        once = "scope[{key}] if {key} in scope else scope.setdefault({key}, {0})"
        code = fill(once, self.code, known=self.code.known, key=object())
        term = Term(code, name, "name", (self,))
        term.needs += tuple(given) if isinstance(given, Iterable) else (given,)
        return term

    def isin(self, options: Iterable[object]) -> Term:
        values = tuple(options)
        text = "{" + ", ".join(as_term(value).text for value in values) + "}"
        return _binary(self, "in", Term(constant(values), text, "constant"), _COMPARE)

    def implies(self, other: Term) -> Term:
        return _logic(self, "implies", other, _IMPLIES)

    def __and__(self, other: Term) -> Term:
        return _logic(self, "and", other, _AND)

    def __or__(self, other: Term) -> Term:
        return _logic(self, "or", other, _OR)

    def __invert__(self) -> Term:
        code = strict("not {0}", self.code, known=True)
        return Term(code, f"not {self._within(_ATOM)}", "not", (self,), _NOT)

    def __neg__(self) -> Term:
        code = strict("-{0}", self.code, known=True)
        return Term(code, f"-{self._within(_ATOM)}", "negative", (self,))

    def __eq__(self, other: object) -> Term:  # type: ignore[override]
        return _binary(self, "==", other, _COMPARE)

    def __ne__(self, other: object) -> Term:  # type: ignore[override]
        return _binary(self, "!=", other, _COMPARE)

    def __lt__(self, other: object) -> Term:
        return _binary(self, "<", other, _COMPARE)

    def __le__(self, other: object) -> Term:
        return _binary(self, "<=", other, _COMPARE)

    def __gt__(self, other: object) -> Term:
        return _binary(self, ">", other, _COMPARE)

    def __ge__(self, other: object) -> Term:
        return _binary(self, ">=", other, _COMPARE)

    def __add__(self, other: object) -> Term:
        return _binary(self, "+", other, _SUM)

    def __radd__(self, other: object) -> Term:
        return as_term(other) + self

    def __sub__(self, other: object) -> Term:
        return _binary(self, "-", other, _SUM)

    def __rsub__(self, other: object) -> Term:
        return as_term(other) - self

    def __rmul__(self, other: object) -> Term:
        return as_term(other) * self

    def __rfloordiv__(self, other: object) -> Term:
        return as_term(other) // self

    def __rmod__(self, other: object) -> Term:
        return as_term(other) % self

    def __mul__(self, other: object) -> Term:
        return _binary(self, "*", other, _PRODUCT)

    def __floordiv__(self, other: object) -> Term:
        return _binary(self, "//", other, _PRODUCT)

    def __mod__(self, other: object) -> Term:
        return _binary(self, "%", other, _PRODUCT)

    def __getitem__(self, key: int | Term | slice) -> Term:
        if isinstance(key, slice):
            ends = (as_term(key.start), as_term(key.stop))
            inside = ":".join(end.text.replace("None", "") for end in ends)
            text = f"{self._within(_ATOM)}[{inside}]"
            code = strict("{0}[{1}:{2}]", self.code, *(end.code for end in ends), known=True)
            return Term(code, text, "[:]", (self, *ends))
        at = as_term(key)
        return _lift(_item, f"{self._within(_ATOM)}[{at.text}]", "[]", (self, at))

    def __bool__(self) -> bool:
        raise TypeError(
            f"the term `{self.text}` has no truth value yet: write &, | and ~ for and, or and not, "
            "and (a < b) & (b < c) for a < b < c"
        )

    __hash__ = object.__hash__
    __iter__ = None  # or `__getitem__` would make an endless sequence of terms

    def __repr__(self) -> str:
        return self.text

    def _within(self, binding: int) -> str:
        return self.text if self._binding >= binding else f"({self.text})"


class Attribute(Term):
    """The value of one of a configuration's fields."""

    def __init__(self, name: str) -> None:
        super().__init__(fill("scope[{name}]", name=name), name, "field")
        self.reads = frozenset([name])

    def member(self, name: str, read: Callable[[Any], Any] | None = None) -> Term:
        """The term `field.name`, read by `read` or else as the Python attribute of that name."""
        get = read or operator.attrgetter(name)
        code = fill("{get}({0})", self.code, known=read is None, get=get)
        return Term(code, f"{self.text}.{name}", "field", (self,))


class Operand(Attribute):
    """One of a configuration's tensors, with a term for each thing that a rule can ask of it."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.given = self.member("given", lambda info: info is not None)
        self.shape = self.member("shape")
        self.rank = self._of_shape("rank", "len({0})")
        self.dtype = self.member("dtype")
        self.dynamic = self._of_shape("dynamic", "None in {0}")
        self.size = self.member("size", lambda info: product(info.shape))
        self.nbytes = self.member("nbytes", lambda info: UNKNOWN if info.dynamic else info.nbytes)
        self.padding = self._arrangement("padding")
        self.padded = self._arrangement("padded")
        self.layout = self._arrangement("layout")

    def _of_shape(self, name: str, template: str) -> Term:
        code = fill(template, self.shape.code, known=True)
        return Term(code, f"{self.text}.{name}", "field", (self,))

    def _arrangement(self, name: str) -> Term:
        # Whether explicit strides are a padding plus a layout depends on the sizes.
        return self.member(
            name,
            lambda info: UNKNOWN if info.layout is None and info.dynamic else getattr(info, name),
        )


class Every(Term):
    """A condition that holds for each operand, whatever the operator calls them."""

    def __init__(self, condition: Callable[[Operand], Term]) -> None:
        self._about = functools.cache(lambda name: condition(Operand(name)))
        self._tests = functools.cache(lambda names: [(n, self._about(n).evaluate) for n in names])
        text = f"for each operand: {self._about('operand').text}"
        super().__init__(self._holds, text, "every", binding=_IMPLIES)

    def instances(self, scope: Scope) -> list[Term]:
        """The condition for each operand. One that is left out has none."""
        return [self._about(name) for name in scope[OPERANDS] if scope[name] is not None]

    def _holds(self, scope: Scope) -> Any:
        verdict: Any = True
        for name, test in self._tests(scope[OPERANDS]):
            if scope[name] is not None and (holds := test(scope)) is not True:
                if holds is UNKNOWN:
                    verdict = UNKNOWN
                elif not holds:
                    return False
        return verdict

    def report(self, scope: Scope) -> dict[str, Any]:
        terms = self.instances(scope)
        culprits = [term for term in terms if term.evaluate(scope) is not True] or terms
        return {name: value for term in culprits for name, value in term.report(scope).items()}


def function(body: Callable[..., Any]) -> Callable[..., Term]:
    """Make a plain function usable in terms: the escape hatch for the odd rule.

    The result is unknown, and `body` is not called, while an argument holds a dynamic size.
    """

    def static_only(*values: Any) -> Any:
        return UNKNOWN if any(map(_is_dynamic, values)) else body(*values)

    return _callable(body, static_only)


def dynamic_function(body: Callable[..., Any]) -> Callable[..., Term]:
    """Like `function`, for a body that copes with None in shapes and may return `UNKNOWN`."""
    return _callable(body, body)


def as_term(value: object) -> Term:
    """`value` itself if it is a term, and otherwise a constant, or a tuple of terms."""
    if isinstance(value, Term):
        return value
    if isinstance(value, tuple) and any(isinstance(item, Term) for item in value):
        items = tuple(map(as_term, value))

        def evaluate(scope: Scope) -> tuple[Any, ...]:
            return tuple(None if (v := item.evaluate(scope)) is UNKNOWN else v for item in items)

        return Term(evaluate, repr(items), "tuple", items)
    text = value.name if isinstance(value, np.dtype) else repr(value)
    return Term(constant(value), text, "constant")


def _callable(named_after: Callable[..., Any], body: Callable[..., Any]) -> Callable[..., Term]:
    def call(*arguments: object) -> Term:
        parts = tuple(map(as_term, arguments))
        text = f"{named_after.__name__.strip('_')}({', '.join(part.text for part in parts)})"
        return _lift(body, text, "call", parts)

    call.__doc__ = named_after.__doc__
    return call


def _lift(body: Callable[..., Any], text: str, kind: str, parts: tuple[Term, ...]) -> Term:
    arguments = ", ".join(f"{{{at}}}" for at in range(len(parts)))
    template = "bool({x}) if type({x} := {body}(" + arguments + ")) is {numpy_bool} else {x}"
    code = strict(template, *(part.code for part in parts), body=body, numpy_bool=np.bool_)
    return Term(code, text, kind, parts)


def _binary(left: Term, symbol: str, other: object, binding: int) -> Term:
    right = as_term(other)
    sides = left.code, right.code
    if symbol not in ("==", "!="):
        code = strict(f"{{0}} {symbol} {{1}}", *sides, known=True)
    elif isinstance(other, int | str):
        code = strict("{0} == {1}", *sides, known=True)
    else:
        code = strict("{equal}({0}, {1})", *sides, equal=_equal)
    if symbol == "!=":
        code = strict("not {0}", code, known=True)
    text = f"{left._within(binding + (binding == _COMPARE))} {symbol} {right._within(binding + 1)}"
    return Term(code, text, symbol, (left, right), binding)


# The value of its left side that decides each connective alone.
_DECIDED_BY = {"and": False, "or": True, "implies": False}


def _logic(left: Term, symbol: str, right: Term, binding: int) -> Term:
    deciding, decided = _DECIDED_BY[symbol], symbol != "and"
    code = fill(
        f"{decided} if ({{x}} := {{0}}) is {deciding} or ({{y}} := {{1}}) is {decided} "
        "else UNKNOWN if {x} is UNKNOWN else {y}",
        left.code,
        right.code,
        known=left.code.known and right.code.known,
    )
    inner = binding + (symbol == "implies")
    text = f"{left._within(inner)} {symbol} {right._within(inner)}"
    return Term(code, text, symbol, (left, right), binding)


def _equal(a: Any, b: Any) -> Any:
    if a is None or b is None:  # a NumPy dtype can equal None
        return a is b
    if type(a) is tuple and type(b) is tuple and (None in a or None in b):
        possible = len(a) == len(b) and all(
            x is None or y is None or x == y for x, y in zip(a, b, strict=True)
        )
        return UNKNOWN if possible else False
    return bool(a == b)


def _item(items: Any, at: int) -> Any:
    return UNKNOWN if items[at] is None else items[at]


def product(shape: Any) -> object:
    """The number of elements. A size of 0 decides it, even beside a dynamic one."""
    return 0 if 0 in shape else UNKNOWN if None in shape else math.prod(shape)


def _is_dynamic(value: Any) -> bool:
    if type(value) is tuple:
        return any(item is None for item in value)
    return getattr(value, "dynamic", False) is True


def _plain(value: Any) -> Any:
    if isinstance(value, np.dtype):
        return NAMES.get(value) or value.name
    return None if value is UNKNOWN else value
