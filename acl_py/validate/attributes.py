"""The values that an attribute may take, read from its type annotation."""

import contextlib
import struct
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, TypeAlias

import attrs
import numpy as np
from numpy.typing import DTypeLike

from acl_py.dtypes import ALL, NAMES, as_dtype
from acl_py.validate.code import fill
from acl_py.validate.rules import Rule
from acl_py.validate.terms import Attribute, Term

# Annotate an attribute with this to take any spelling of a dtype. It is stored as the full name.
DTypeName: TypeAlias = Annotated[DTypeLike, "dtype"]

_NOT_FINITE = ("nan", "inf", "-inf")  # as JSON holds them


class Float(float):
    """A float attribute. Two are equal if their bits are, so that -0 and NaN are cached rightly.

    Against any other number it compares as a float.
    """

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        if type(other) is Float:
            return struct.pack("d", self) == struct.pack("d", other)
        return float(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(float(self)) if float(self) == float(self) else 0


@attrs.frozen
class Domain:
    """One attribute of an operator.

    Attributes:
        name: The keyword.
        default: `attrs.NOTHING` if it is required.
        choices: The listed values: a `Literal`'s, both bools, the dtypes' names, None.
        integers: Whether it also takes any integer.
        dtypes: Whether other spellings of the dtypes are understood.
        floats: Whether it takes any float.
        tuples: Whether it takes any tuple of integers.
        float_tuples: Whether it takes any tuple of floats.
        nested: A frozen attrs class whose instances it takes.
        fields: The domains of that class's fields.
    """

    name: str
    default: object
    choices: tuple[object, ...]
    integers: bool = False
    dtypes: bool = False
    floats: bool = False
    tuples: bool = False
    float_tuples: bool = False
    nested: Any = None
    fields: tuple["Domain", ...] = ()

    @classmethod
    def of(cls, name: str, default: object, annotation: Any) -> "Domain":
        is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
        choices: list[object] = []
        kinds: dict[str, Any] = {}
        for member in typing.get_args(annotation) if is_union else (annotation,):
            if typing.get_origin(member) is Literal:
                choices += typing.get_args(member)
            elif member is bool:
                choices += (False, True)
            elif member is types.NoneType:
                choices.append(None)
            elif member == DTypeName:
                choices += (dtype.name for dtype in ALL)
                kinds["dtypes"] = True
            elif member in _OPEN_KINDS:
                kinds[_OPEN_KINDS[member]] = True
            elif attrs.has(member):
                hints = typing.get_type_hints(member, include_extras=True)
                fields = (cls.of(f.name, f.default, hints[f.name]) for f in attrs.fields(member))
                kinds |= {"nested": member, "fields": tuple(fields)}
            else:
                raise TypeError(
                    f"attribute {name!r} is annotated {member!r}: use bool, int, float, "
                    "tuple[int, ...], tuple[float, ...], Literal[...], DTypeName, None, a frozen "
                    "attrs class or a union of them"
                )
        return cls(name, default, tuple(choices), **kinds)

    def normalise(self, value: Any) -> object:
        """The plain spelling of `value`. A bad value passes through, for the rule to report."""
        if self.dtypes and value is not None:
            with contextlib.suppress(TypeError, ValueError):
                return NAMES[as_dtype(value)]
        if self.nested and isinstance(value, self.nested | Mapping):
            with contextlib.suppress(TypeError):
                whole = value if isinstance(value, self.nested) else self.nested(**value)
                parts = {f.name: f.normalise(getattr(whole, f.name)) for f in self.fields}
                return attrs.evolve(whole, **parts)
        value = _plain(value)
        if self.takes_tuples and (isinstance(value, tuple) or getattr(value, "ndim", 0) == 1):
            items = tuple(value if _all_are(int, value) else map(_plain, value))
            are_integers = self.tuples and _all_are(int, items)
            return tuple(map(_as_float, items)) if self.float_tuples and not are_integers else items
        is_integer = self.integers and type(value) is int
        return _as_float(value) if self.floats and not is_integer else value

    def flattened(self, value: Any) -> object:
        """`value`, with a nested one as a dict."""
        if type(value) is not self.nested:
            return value
        return {each.name: each.flattened(getattr(value, each.name)) for each in self.fields}

    @property
    def takes_tuples(self) -> bool:
        return self.tuples or self.float_tuples

    @property
    def is_open(self) -> bool:
        """Whether it takes more than its `choices`."""
        return self.integers or self.floats or self.takes_tuples or self.nested is not None

    @property
    def options(self) -> str:
        """What it takes, in words."""
        listed = ", ".join(map(repr, self.choices))
        options = [f"one of {listed}"] * bool(listed) + self._open_kinds
        if self.nested:
            fields = "; ".join(f"{each.name} is {each.options}" for each in self.fields)
            options.append(f"{self.nested.__name__}({fields})")
        return ", or ".join(options)

    @property
    def _open_kinds(self) -> list[str]:
        kinds = ["an integer"] * self.integers + ["a float"] * self.floats
        kinds += ["a tuple of integers"] * self.tuples
        return kinds + ["a tuple of floats"] * self.float_tuples

    def rule(self, op: str) -> Rule:
        """The rule that the value is one of these."""
        name, value = self.name, Attribute(self.name)
        code = fill("{holds}({0})", value.code, known=True, holds=self.test())
        condition = Term(code, f"{name} is {self.options}", "domain", (value,))
        words = {bool: "True or False", types.NoneType: "None", str: "one of the listed names"}
        kinds = [words.get(type(choice), "one of the listed values") for choice in self.choices]
        nested = [f"a valid {self.nested.__name__}"] if self.nested else []
        why = f"{name} must be {', or '.join(dict.fromkeys(self._open_kinds + nested + kinds))}"
        if self.dtypes:
            why += (
                ". 'i8' and 'u8' are ambiguous: they mean int64 and uint64 to NumPy, and int8 and "
                "uint8 to OpenVINO"
            )
        return Rule(f"{op}.{name.replace('_', '-')}", condition, why=why)

    def test(self) -> Callable[[Any], bool]:
        """The function that says whether a normalised value is one of these."""
        # With its type, because 1 == True, and a value of any other type may not even compare.
        typed = {(type(choice), choice) for choice in self.choices}
        listed, whole = {kind for kind, _ in typed}, [int] * self.integers + [Float] * self.floats
        items = [int] * self.tuples + [Float] * self.float_tuples
        fields = {each.name: each.test() for each in self.fields}

        def holds(value: Any) -> bool:
            if (kind := type(value)) in whole or (kind in listed and (kind, value) in typed):
                return True
            if kind is tuple:
                return any(_all_are(each, value) for each in items)
            return kind is self.nested and all(t(getattr(value, n)) for n, t in fields.items())

        return holds


_OPEN_KINDS: dict[object, str] = {
    int: "integers",
    float: "floats",
    tuple[int, ...]: "tuples",
    tuple[float, ...]: "float_tuples",
}


def _all_are(kind: type, items: Iterable[object]) -> bool:
    return set(map(type, items)) <= {kind}


def _as_float(value: Any) -> object:
    is_number = isinstance(value, float) or type(value) is int
    if is_number or (type(value) is str and value in _NOT_FINITE):
        with contextlib.suppress(OverflowError):
            return Float(value)
    return value


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int) and not isinstance(value, bool):
        return int(value)
    return tuple(value) if isinstance(value, list) else value
