"""`validate` and `configure` with the parameters of a Config, for `help()`, editors and mypy."""

from __future__ import annotations

import difflib
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypeVar, cast

from acl_py.validate import Config, Status
from acl_py.validate.config import validate as validate_config

if TYPE_CHECKING:
    from acl_py.runtime.device import Device

P = ParamSpec("P")
K = TypeVar("K")


class Validate(Protocol[P]):
    def __get__(self, instance: object, owner: type) -> Callable[P, Status]: ...


class Configure(Protocol[P]):
    def __get__(self, instance: None, owner: type[K]) -> Callable[P, K]: ...


class _ClassOnly(classmethod):  # type: ignore[type-arg]
    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return super().__get__(instance, owner)

        def refuse(*arguments: object, **keywords: object) -> None:
            raise TypeError(
                "configure makes a new kernel and cannot change this one: write "
                f"kernel = {type(instance).__name__}.configure(...)"
            )

        return refuse


def _check_arguments(entry: Any, infos: tuple[object, ...], keywords: dict[str, object]) -> None:
    """Raise in the operator's terms, where Python would name a constructor that nobody called."""
    signature, op = inspect.signature(entry), entry.config_type.op
    names = list(signature.parameters)
    takes = f"{op} takes {', '.join(names)}"
    for keyword in keywords:
        if keyword not in names:
            hint = "".join(f" (is it {n!r}?)" for n in difflib.get_close_matches(keyword, names, 1))
            raise TypeError(f"unknown keyword {keyword!r}{hint}: {takes}") from None
    try:
        signature.bind(*infos, **keywords)
    except TypeError as error:
        raise TypeError(f"{error}: {takes}") from None


def entry_points(config_type: Callable[P, Config]) -> tuple[Validate[P], Configure[P]]:
    """A kernel class's two entry points: `validate, configure = entry_points(MyConfig)`."""
    build: Any = config_type

    def validate(*infos: Any, device: Device | str | None = None, **attributes: Any) -> Status:
        """Say whether this would run, with every rule that it breaks.

        It needs no OpenCL, unless `device` is given to add that device's rules.
        """
        try:
            config = build(*infos, **attributes)
        except TypeError:
            _check_arguments(validate, infos, attributes)
            raise
        if device is None:
            return validate_config(config, None)
        from acl_py.runtime.device import as_device

        return validate_config(config, as_device(device).info)

    def configure(
        cls: Any, *infos: Any, device: Device | str | None = None, **attributes: Any
    ) -> Any:
        """Validate, select a variant, build the window and compile.

        Raises ValidationError on a refusal, and DeviceError if there is no usable device.
        """
        try:
            config = build(*infos, **attributes)
        except TypeError:
            _check_arguments(validate, infos, attributes)
            raise
        return cls.from_config(config, device=device)

    parameter = inspect.Parameter
    fields = sorted(inspect.signature(build).parameters.values(), key=lambda p: p.name == "profile")
    fields.append(
        parameter("device", parameter.KEYWORD_ONLY, default=None, annotation="Device | str | None")
    )
    owner = parameter("cls", parameter.POSITIONAL_ONLY)
    vars(validate).update(
        __signature__=inspect.Signature(fields, return_annotation=Status), config_type=config_type
    )
    vars(configure).update(__signature__=inspect.Signature([owner, *fields]))
    return cast(Validate[P], staticmethod(validate)), cast(Configure[P], _ClassOnly(configure))
