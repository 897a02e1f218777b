"""A kernel's methods with the parameters of a Config, for `help()`, editors and mypy."""

from __future__ import annotations

import difflib
import functools
import inspect
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypeVar, cast

from acl_py.validate import Config, Status
from acl_py.validate.config import validate as validate_config
from acl_py.validate.roles import Role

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

        A kernel that packs an input also takes `constants`, which maps its name to the Tensor that
        `run_op` will get. It is then packed once.

        Raises ValidationError on a refusal, and DeviceError if there is no usable device.
        """
        known = {n: attributes.pop(n) for n in extras if n in attributes}
        try:
            config = build(*infos, **attributes)
        except TypeError:
            _check_arguments(validate, infos, attributes)
            raise
        return cls.from_config(config, device=device, **known)

    parameter = inspect.Parameter
    fields = sorted(inspect.signature(build).parameters.values(), key=lambda p: p.name == "profile")
    fields.append(
        parameter("device", parameter.KEYWORD_ONLY, default=None, annotation="Device | str | None")
    )
    extras = ["constants"] if build.schema().constants else []
    more = [parameter(name, parameter.KEYWORD_ONLY, default=None) for name in extras]
    owner = parameter("cls", parameter.POSITIONAL_ONLY)
    vars(validate).update(
        __signature__=inspect.Signature(fields, return_annotation=Status), config_type=config_type
    )
    vars(configure).update(__signature__=inspect.Signature([owner, *fields, *more]))
    return cast(Validate[P], staticmethod(validate)), cast(Configure[P], _ClassOnly(configure))


def named_operands(run_op: Any, config_type: Any) -> Any:
    """A copy of `Kernel.run_op` whose signature names this operator's operands."""
    copy: Any = types.FunctionType(run_op.__code__, run_op.__globals__)
    copy.__kwdefaults__, signature = run_op.__kwdefaults__, inspect.signature(run_op)
    owner, _, *options, _ = signature.parameters.values()
    operands = _operands(config_type).parameters.values()
    copy.__signature__ = signature.replace(parameters=[owner, *operands, *options])
    return copy


def in_operand_order(
    config_type: Any, tensors: tuple[Any, ...], named: dict[str, Any]
) -> tuple[Any, ...]:
    bound = _operands(config_type).bind(*tensors, **named)
    bound.apply_defaults()
    return tuple(bound.arguments.values())


@functools.cache
def _operands(config_type: Any) -> inspect.Signature:
    parameters, default = list[inspect.Parameter](), inspect.Parameter.empty
    for name, role in config_type.schema().roles.items():
        default = None if role is Role.OPTIONAL_INPUT else default  # type: ignore[assignment]
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        parameters.append(inspect.Parameter(name, kind, default=default, annotation="Tensor"))
    return inspect.Signature(parameters)
