"""`Config`: an operator's operands and attributes, and the registry of operators."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import attrs

from acl_py.tensor_info import TensorInfo
from acl_py.validate import json_form
from acl_py.validate.device_rules import DeviceInfo
from acl_py.validate.registry import Registry
from acl_py.validate.rules import Rule
from acl_py.validate.schema import Schema
from acl_py.validate.status import Status
from acl_py.validate.terms import Term

if TYPE_CHECKING:
    from acl_py.runtime.device import Device

    # `validate` and `configure` take their signatures from a Config's constructor, and ParamSpec
    # cannot add a keyword. So type checkers, and only they, see `device` as a field.
    @attrs.frozen
    class _Base:
        device: Device | str | None = attrs.field(default=None, kw_only=True)

    # A kernel's config always has its dst, so reading it must need no check for None.
    OptionalInfo: TypeAlias = TensorInfo | Any

else:
    _Base = object
    OptionalInfo = TensorInfo | None

_PLAIN = (str, bool, int, type(None))

CONFIG_TYPES: Registry[type[Config]] = Registry()


@attrs.frozen
class Config(_Base):
    """One call of an operator, as a frozen value. It pickles, and has a JSON form.

    An operator subclasses this with `attrs.frozen`. Its positional fields are the operands, dst
    last. Its keyword-only fields are the attributes, whose annotations list their values.

    On a configuration from `Status.suggest`, `changes` says how it differs from the refused one,
    as in "indices.dtype: int64 -> int32". It plays no part in equality.
    """

    op: ClassVar[str]
    rules: ClassVar[tuple[Rule, ...]] = ()
    device_rules: ClassVar[tuple[Rule, ...]] = ()
    profiles: ClassVar[Mapping[str, tuple[Rule, ...]]] = {}
    inferred_dst: ClassVar[Term | None] = None

    profile: str | None = attrs.field(default=None, kw_only=True)
    changes: tuple[str, ...] = attrs.field(default=(), init=False, eq=False, repr=False)

    @classmethod
    def __attrs_init_subclass__(cls) -> None:
        if "op" in vars(cls):
            # One of our own may be what the table is loading.
            is_ours = cls.__module__.startswith("acl_py.")
            earlier = (CONFIG_TYPES.declared if is_ours else CONFIG_TYPES).get(cls.op, cls)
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
            if not (value is None and name == "dst" and self.inferred_dst is not None):
                raise TypeError(
                    f"{name} must be a TensorInfo, got {type(value).__name__}; "
                    "TensorInfo.of(array) describes an array or a Tensor"
                )
        for name, domain in schema.attributes.items():
            value = getattr(self, name)
            if type(value) not in _PLAIN or domain.dtypes:
                object.__setattr__(self, name, domain.normalise(value))

    @classmethod
    @functools.cache
    def schema(cls) -> Schema:
        """The operator's operands, attributes and rules."""
        return Schema(cls)

    @property
    def operands(self) -> dict[str, TensorInfo]:
        """The tensors by name, in order, without a dst that is left to be inferred."""
        infos = ((name, getattr(self, name)) for name in self.schema().operands)
        return {name: info for name, info in infos if info is not None}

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
        """A copy with dst filled in, if it was left out and can be inferred."""
        return self.replace(dst=self.schema().evaluate(self).scope["dst"])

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
