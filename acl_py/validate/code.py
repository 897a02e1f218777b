"""`Code`: the Python expression that computes a term.

A rule runs as one compiled expression, since a call for each operator made validation under a
profile too slow. The source holds only this package's templates: every name and constant is passed
in as a value.
"""

from __future__ import annotations

import enum
import functools
import itertools
from collections.abc import Callable
from typing import Any, Final, NamedTuple, TypeAlias


class _Unknown(enum.Enum):
    UNKNOWN = enum.auto()

    def __repr__(self) -> str:
        return "unknown"

    def __bool__(self) -> bool:
        raise TypeError("a value that depends on a dynamic size is neither true nor false")


UNKNOWN: Final = _Unknown.UNKNOWN

# The values of one evaluation by name. Named terms keep their results in it too.
Scope: TypeAlias = dict[Any, Any]

_LONGEST = 500  # characters of an expression within another, since Python limits nesting
_NUMBERS = itertools.count()


class Code(NamedTuple):
    """An expression of `scope` and `UNKNOWN`.

    Attributes:
        values: What its other names stand for.
        known: Whether it is never UNKNOWN.
    """

    source: str
    values: dict[str, object]
    known: bool

    def compile(self) -> Callable[[Scope], Any]:
        program = compile(f"lambda scope: {self.source}", "<rule>", "eval")
        function: Callable[[Scope], Any] = eval(program, {"UNKNOWN": UNKNOWN, **self.values})
        return function


def constant(value: object) -> Code:
    name = _new_name()
    return Code(name, {name: value}, value is not UNKNOWN)


def fill(template: str, *parts: Code, known: bool = False, **constants: object) -> Code:
    """`template` with `parts` for {0}, {1} and so on. {x} and {y} are variables of its own."""
    parts = tuple(part if len(part.source) <= _LONGEST else _called(part) for part in parts)
    names = {key: _new_name() for key in ("x", "y", *constants)}
    values = {names[key]: value for key, value in constants.items()}
    for part in parts:
        values |= part.values
    return Code(f"({template.format(*[part.source for part in parts], **names)})", values, known)


def strict(template: str, *parts: Code, known: bool = False, **constants: object) -> Code:
    """As `fill`, but UNKNOWN if a part is. With `known`, it is not UNKNOWN otherwise."""
    held = {at: _new_name() for at, part in enumerate(parts) if not part.known}
    if not held:
        return fill(template, *parts, known=known, **constants)
    tests = " or ".join(f"({name} := {{{at}}}) is UNKNOWN" for at, name in held.items())
    for at, name in held.items():
        template = template.replace(f"{{{at}}}", name)
    return fill(f"UNKNOWN if {tests} else ({template})", *parts, known=False, **constants)


def _called(code: Code) -> Code:
    """A call that gives its value. Most rules are never run, so it is compiled when it is."""
    return fill("{compiled}()(scope)", known=code.known, compiled=functools.cache(code.compile))


def _new_name() -> str:
    return f"_{next(_NUMBERS)}"
