"""The values that an attribute may take, read from its type annotation."""

import types
import typing
from typing import Annotated, Any, Literal, TypeAlias

import attrs
import numpy as np
from numpy.typing import DTypeLike

from acl_py.dtypes import ALL, as_dtype
from acl_py.validate.rules import Rule
from acl_py.validate.terms import Attribute, Term

# Annotate an attribute with this to take any spelling of a dtype. It is stored as the full name.
DTypeName: TypeAlias = Annotated[DTypeLike, "dtype"]


@attrs.frozen
class Domain:
    """One attribute of an operator.

    Attributes:
        name: The keyword.
        default: `attrs.NOTHING` if it is required.
        choices: The listed values: a `Literal`'s, both bools, the dtypes' names, None.
        integers: Whether it also takes any integer.
        dtypes: Whether other spellings of the dtypes are understood.
    """

    name: str
    default: object
    choices: tuple[object, ...]
    integers: bool
    dtypes: bool

    @classmethod
    def of(cls, name: str, default: object, annotation: Any) -> "Domain":
        is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
        members = typing.get_args(annotation) if is_union else (annotation,)
        choices: list[object] = []
        for member in members:
            if typing.get_origin(member) is Literal:
                choices += typing.get_args(member)
            elif member is bool:
                choices += (False, True)
            elif member is types.NoneType:
                choices.append(None)
            elif member == DTypeName:
                choices += (dtype.name for dtype in ALL)
            elif member is not int:
                raise TypeError(
                    f"attribute {name!r} is annotated {member!r}: use bool, int, Literal[...], "
                    "DTypeName, None or a union of them"
                )
        return cls(name, default, tuple(choices), int in members, DTypeName in members)

    def normalise(self, value: Any) -> object:
        """The plain spelling of `value`. A bad value passes through, for the rule to report."""
        if self.dtypes and value is not None:
            try:
                return as_dtype(value).name
            except (TypeError, ValueError):
                pass
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, str):
            return str.__str__(value)
        if isinstance(value, int) and not isinstance(value, bool):
            return int(value)
        return tuple(value) if isinstance(value, list) else value

    def rule(self, op: str) -> Rule:
        """The rule that the value is one of these."""
        name, integers = self.name, self.integers
        # With its type, because 1 == True, and a value of any other type may not even compare.
        typed = {(type(choice), choice) for choice in self.choices}
        kinds = {kind for kind, _ in typed}

        def holds(scope: dict[str, Any]) -> bool:
            kind = type(value := scope[name])
            return (integers and kind is int) or (kind in kinds and (kind, value) in typed)

        listed = ", ".join(map(repr, self.choices))
        options = [f"one of {listed}"] * bool(listed) + ["an integer"] * integers
        text = f"{name} is {', or '.join(options)}"
        condition = Term(holds, text, "domain", (Attribute(name),))
        why = f"{name} has an unknown value"
        if self.dtypes:
            why += (
                ", or an ambiguous one: 'i8' and 'u8' mean int64 and uint64 to NumPy, and int8 and "
                "uint8 to OpenVINO"
            )
        return Rule(f"{op}.{name.replace('_', '-')}", condition, why=why)
