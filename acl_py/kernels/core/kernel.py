"""`Kernel`: the lifecycle that every operator shares."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from acl_py.kernels.core.cases import Cases
from acl_py.kernels.core.explanation import Explanation
from acl_py.kernels.core.signatures import in_operand_order, named_operands
from acl_py.kernels.core.variant import Guard, Prelude, Variant
from acl_py.runtime.errors import DeviceError
from acl_py.validate import Config, ValidationError
from acl_py.validate.config import validate
from acl_py.validate.registry import OperatorRegistry, Registry
from acl_py.window import Window

if TYPE_CHECKING:
    from pyopencl import CommandQueue, Event

    from acl_py.kernels.core.dispatch import Dispatcher
    from acl_py.runtime.device import Device
    from acl_py.runtime.tensor import Tensor

C = TypeVar("C", bound=Config)


def _vet(kind: Any) -> None:
    if not callable(getattr(kind, "reference", None)):
        raise TypeError(f"{kind.__name__} has no reference")
    for profile in (None, *kind.config_type.profiles) if hasattr(kind, "cases") else ():
        kind.cases.example.replace(profile=profile).validate()


KERNELS: Registry[type[Kernel[Any]]] = OperatorRegistry("operator name", _vet)


class Kernel(Generic[C]):
    """A configured operator. `configure` is the way to get one.

    A subclass sets `validate, configure = entry_points(ItsConfig)`, a static `reference`, and
    `variants`, with the general one last. The fuzzer and the explorer need `cases` too.
    """

    config_type: ClassVar[type[Config]]
    variants: ClassVar[tuple[Variant, ...]]
    preludes: ClassVar[tuple[Prelude, ...]] = ()
    guard: ClassVar[Guard | None] = None
    cases: ClassVar[Cases]

    _dispatcher: Dispatcher

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "validate" in vars(cls):
            cls.config_type = vars(cls)["validate"].__func__.config_type
            if not getattr(cls, "variants", ()) or cls.variants[-1].rules:
                raise TypeError(
                    f"{cls.__name__}.variants must end with a variant that has no rules"
                )
            if "op" in vars(cls.config_type) and cls.config_type._is_listed:
                KERNELS[cls.config_type.op] = cls
            if cls.run_op is Kernel.run_op or hasattr(cls.run_op, "__signature__"):
                cls.run_op = named_operands(Kernel.run_op, cls.config_type)  # type: ignore[method-assign]

    def __init__(self, *arguments: object, **keywords: object) -> None:
        raise TypeError(f"a kernel is always configured: use {type(self).__name__}.configure(...)")

    @staticmethod
    def uncut_axes(config: Any) -> Collection[int]:
        """The axes of the first output, dst, that a window must cover whole."""
        return ()

    @staticmethod
    def followed_axes(config: Any) -> Mapping[str, Sequence[int | None]]:
        """For an input, the axis of dst whose window crops each of its axes, or None.

        An input that is not listed lines up with dst at the last axis, as in broadcasting.
        """
        return {}

    @classmethod
    def crop(cls, config: Any, window: Window) -> Any:
        """The call that writes just `window`, so that no variant knows of windows.

        It has the part of each operand that the window needs, and may have other attributes. By
        default, each axis that `followed_axes` lines up with one of the same size is cut with it.
        """
        shape, cuts = config.schema().first_output(config).shape, window.slices
        followed, views = cls.followed_axes(config), {}
        for name, info in config.operands.items():
            aligned = [a if a >= 0 else None for a in range(len(shape) - info.rank, len(shape))]
            key = tuple(
                cuts[axis] if axis is not None and size == shape[axis] else slice(None)
                for axis, size in zip(followed.get(name, aligned), info.shape, strict=True)
            )
            views[name] = info.view(key)
        return config.replace(**views)

    @classmethod
    def from_config(
        cls,
        config: Config,
        *,
        device: Device | str | None = None,
        constants: Mapping[str, Tensor] | None = None,
    ) -> Self:
        """`configure`, for a configuration that you already have."""
        if not isinstance(config, cls.config_type):
            raise TypeError(f"{cls.__name__} takes a {cls.config_type.__name__}, got {config!r}")
        try:
            from acl_py.kernels.core.dispatch import Dispatcher
            from acl_py.runtime.device import as_device

            target = as_device(device)
        except DeviceError:
            if not (status := config.validate()):  # that holds on any device, so it comes first
                raise ValidationError(status) from None
            raise
        validate(config, target.info).raise_if_error()
        return cls._around(Dispatcher(cls, config.resolved(), target, constants=constants))

    @classmethod
    def _is_ours(cls) -> bool:
        """Of another package's kernel, nothing may be assumed but what its rules say."""
        return cls.__module__.startswith("acl_py.")

    @classmethod
    def _around(cls, dispatcher: Dispatcher) -> Self:
        kernel = object.__new__(cls)
        kernel._dispatcher = dispatcher
        return kernel

    @property
    def config(self) -> C:
        """The frozen configuration, with its outputs filled in."""
        config: C = self._dispatcher.config
        return config

    @property
    def device(self) -> Device:
        return self._dispatcher.device

    @property
    def window(self) -> Window:
        """All of the first output, as configured. A dynamic axis has `end=None`."""
        return self._dispatcher.configured.window

    def window_for(self, *tensors: Tensor | None) -> Window:
        """All of the first output, for these operands."""
        return self._dispatcher.prepare(tensors, None).window

    def explain(self, *tensors: Tensor | None, window: Window | None = None) -> Explanation:
        """The chosen variant, why each other was passed over, the build options and the launches.

        It describes the configuration, or with `tensors` the run that `run_op` would make.
        """
        dispatcher = self._dispatcher
        as_configured = not tensors and window is None
        return (
            dispatcher.configured if as_configured else dispatcher.prepare(tensors, window)
        ).explain()

    def with_variant(self, name: str, *, wide: bool = False, local_size: int | None = None) -> Self:
        """A kernel that always runs the named variant, and refuses what that cannot run.

        Args:
            name: One of `explain().capable`.
            wide: Use 64-bit offsets even where 32 bits would do.
            local_size: The work-group size of launches that do not need a particular one.
        """
        return self._around(self._dispatcher.forcing(name, wide, local_size))

    def run_op(
        self,
        *tensors: Tensor | None,
        window: Window | None = None,
        queue: CommandQueue | None = None,
        wait_for: Iterable[Event] | None = None,
        **named: Tensor | None,
    ) -> Event:
        """Check the operands, enqueue the work and return its event. Threads may share a kernel.

        Dynamic sizes, padding, layout, strides and offset may differ from the configured ones. A
        refusal is a ValidationError, and leaves the outputs untouched.

        Args:
            tensors: The operands, in order or by name. An optional input that was not configured
                is None, or left out.
            window: The part of the first output to write. By default, all of it.
            queue: An in-order queue of the device's context, in place of the device's own.
            wait_for: Events that must complete first.
        """
        if named:
            tensors = in_operand_order(self.config_type, tensors, named)
        return self._dispatcher.run(tensors, window, queue, wait_for)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {self.config!r} on {self.device.name!r}>"

    def _repr_html_(self) -> str:
        from acl_py.display.markup import code, folded, line, muted

        config = self.config
        fields = [f"{name}={info!r}" for name, info in config.operands.items()]
        fields.append(", ".join(f"{name}={value!r}" for name, value in config.attributes.items()))
        shape = config.schema().first_output(config).shape
        window = folded(muted(repr(self.window)), self.window.over(shape))
        return self.explain()._repr_html_(*(line(muted(code(each))) for each in fields), window)

    def __reduce__(self) -> str:
        raise TypeError("a kernel belongs to one process: send kernel.config, and use from_config")
