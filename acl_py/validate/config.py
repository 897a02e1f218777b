"""`Config`: an operator's operands and attributes."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

import attrs

from acl_py.tensor_info import TensorInfo
from acl_py.validate.device_rules import DeviceInfo
from acl_py.validate.io import json_form
from acl_py.validate.profiles import PROFILES, ProfilesOf
from acl_py.validate.registry import CONFIG_TYPES, load_operators
from acl_py.validate.rules import Rule
from acl_py.validate.schema import Schema
from acl_py.validate.status import Status
from acl_py.validate.terms import Term

if TYPE_CHECKING:
    from acl_py.runtime.device import Device
    from acl_py.runtime.tensor import Tensor

    # `validate` and `configure` take their signatures from a Config's constructor, and ParamSpec
    # cannot add a keyword. So type checkers, and only they, see these as fields.
    @attrs.frozen
    class _Base:
        device: Device | str | None = attrs.field(default=None, kw_only=True)
        constants: Mapping[str, Tensor] | None = attrs.field(default=None, kw_only=True)

else:
    _Base = object

_PLAIN = (str, bool, int, type(None))


@attrs.frozen
class Config(_Base):
    """One call of an operator, as a frozen value. It pickles, and has a JSON form.

    An operator subclasses this with `attrs.frozen`. Its positional fields are the operands,
    whose annotations give their roles, with the outputs last. Its keyword-only fields are the
    attributes, whose annotations list their values.

    On a configuration from `Status.suggest`, `changes` says how it differs from the refused one,
    as in "indices.dtype: int64 -> int32". It plays no part in equality.
    """

    op: ClassVar[str]
    _is_listed: ClassVar[bool] = True  # for JSON, the CLI and the explorer to find
    rules: ClassVar[tuple[Rule, ...]] = ()
    device_rules: ClassVar[tuple[Rule, ...]] = ()
    profiles: ClassVar[Mapping[str, tuple[Rule, ...]]] = {}
    inferred_outputs: ClassVar[Mapping[str, Term]] = {}
    inferred_dst: ClassVar[Term | None] = None  # short for inferred_outputs["dst"]

    profile: str | None = attrs.field(default=None, kw_only=True)
    changes: tuple[str, ...] = attrs.field(default=(), init=False, eq=False, repr=False)

    @classmethod
    def __attrs_init_subclass__(cls) -> None:
        # Nothing here may load the plug-ins, since one of them may be half imported.
        own = cls.profiles.own if isinstance(cls.profiles, ProfilesOf) else cls.profiles
        for name in [name for name in own if name not in PROFILES.declared]:
            warnings.warn(
                f"ignoring the unknown profile {name!r} in {cls.__name__}.profiles; "
                f"{json_form.advice(name, PROFILES.declared)}",
                stacklevel=1,  # the class statement lies an unknown number of attrs' frames up
            )
        known = {name: rules for name, rules in own.items() if name in PROFILES.declared}
        cls.profiles = ProfilesOf(getattr(cls, "op", ""), known)
        if "op" in vars(cls) and cls._is_listed:
            if not cls.__module__.startswith("acl_py."):  # one of ours may be what is loading
                load_operators()
            earlier = CONFIG_TYPES.declared.get(cls.op, cls)
            # The same class again is a notebook cell or a module that was run twice.
            if (earlier.__module__, earlier.__name__) != (cls.__module__, cls.__name__):
                raise TypeError(f"the operator name {cls.op!r} is taken by {earlier!r}")
            CONFIG_TYPES[cls.op] = cls

    def __attrs_post_init__(self) -> None:
        schema = self.schema()
        for name in schema.operands:
            value = getattr(self, name)
            if isinstance(value, TensorInfo):
                continue
            if not (value is None and name in schema.omissible):
                raise TypeError(
                    f"{name} must be a TensorInfo, got {type(value).__name__}; "
                    "TensorInfo.of(array) describes an array or a Tensor"
                )
        for name, domain in schema.attributes.items():
            value = getattr(self, name)
            if type(value) not in _PLAIN or domain.dtypes or domain.floats:
                object.__setattr__(self, name, domain.normalise(value))

    @classmethod
    @functools.cache
    def schema(cls) -> Schema:
        """The operator's operands, attributes and rules."""
        return Schema(cls)

    @property
    def operands(self) -> dict[str, TensorInfo]:
        """The tensors by name, in order, without those that were left out."""
        names = self.schema().operands
        return {name: info for name in names if (info := getattr(self, name)) is not None}

    @property
    def attributes(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.schema().attributes}

    @property
    def dynamic(self) -> bool:
        """Whether some size is known only at run time."""
        return any(info.dynamic for info in self.operands.values())

    def validate(self) -> Status:
        """Apply the operator's rules and the profile's."""
        return validate(self, None)

    def replace(self, **changes: Any) -> Self:
        """A copy with some operands or attributes, or the profile, changed."""
        return attrs.evolve(self, **changes)

    def resolved(self) -> Self:
        """With each output filled in that was left out and can be inferred."""
        schema = self.schema()
        if not self.changes and all(getattr(self, name) is not None for name in schema.outputs):
            return self
        scope = schema.evaluate(self).scope
        return self.replace(**{name: scope[name] for name in schema.outputs})

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        return json_form.write(self)

    @staticmethod
    def from_dict(document: Mapping[str, Any]) -> Config:
        """Read the JSON form, of any operator. Raises ValueError if it is malformed."""
        return json_form.read(document, CONFIG_TYPES)


def validate(config: Config, device: DeviceInfo | None) -> Status:
    """Apply the operator's rules, the profile's and, if there is one, the device's."""
    return Status._of(config.schema().evaluate(config, device), config, device)
