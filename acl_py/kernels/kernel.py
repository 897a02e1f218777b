"""`Kernel`: the lifecycle that every operator shares."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from acl_py.kernels.cases import Cases
from acl_py.kernels.explanation import Explanation
from acl_py.kernels.variant import Guard, Prelude, Variant
from acl_py.runtime.errors import DeviceError
from acl_py.validate import Config
from acl_py.validate.config import validate
from acl_py.validate.registry import Registry
from acl_py.window import Window

if TYPE_CHECKING:
    from pyopencl import CommandQueue, Event

    from acl_py.kernels.dispatch import Dispatcher
    from acl_py.runtime.device import Device
    from acl_py.runtime.tensor import Tensor

C = TypeVar("C", bound=Config)

KERNELS: Registry[type[Kernel[Any]]] = Registry()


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
            if "op" in vars(cls.config_type):
                KERNELS[cls.config_type.op] = cls

    def __init__(self, *arguments: object, **keywords: object) -> None:
        raise TypeError(f"a kernel is always configured: use {type(self).__name__}.configure(...)")

    @staticmethod
    def uncut_axes(config: Any) -> Collection[int]:
        """The axes of dst that a window must cover whole."""
        return ()

    @staticmethod
    def followed_axes(config: Any) -> Mapping[str, Sequence[int | None]]:
        """For an input, the axis of dst whose window crops each of its axes, or None.

        An input that is not listed lines up with dst at the last axis, as in broadcasting.
        """
        return {}

    @classmethod
    def from_config(cls, config: Config, *, device: Device | str | None = None) -> Self:
        """`configure`, for a configuration that you already have."""
        if not isinstance(config, cls.config_type):
            raise TypeError(f"{cls.__name__} takes a {cls.config_type.__name__}, got {config!r}")
        try:
            from acl_py.kernels.dispatch import Dispatcher
            from acl_py.runtime.device import as_device

            target = as_device(device)
        except DeviceError:
            config.validate().raise_if_error()  # that holds on any device, so it comes first
            raise
        validate(config, target.info).raise_if_error()
        return cls._around(Dispatcher(cls, config.resolved(), target))

    @classmethod
    def _around(cls, dispatcher: Dispatcher) -> Self:
        kernel = object.__new__(cls)
        kernel._dispatcher = dispatcher
        return kernel

    @property
    def config(self) -> C:
        """The frozen configuration, with dst filled in."""
        config: C = self._dispatcher.config
        return config

    @property
    def device(self) -> Device:
        return self._dispatcher.device

    @property
    def window(self) -> Window:
        """All of dst, as configured. A dynamic axis has `end=None`."""
        return self._dispatcher.configured.window

    def window_for(self, *tensors: Tensor) -> Window:
        """All of dst, for these operands."""
        return self._dispatcher.prepare(tensors, None).window

    def explain(self, *tensors: Tensor, window: Window | None = None) -> Explanation:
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
        *tensors: Tensor,
        window: Window | None = None,
        queue: CommandQueue | None = None,
        wait_for: Iterable[Event] | None = None,
    ) -> Event:
        """Check the operands, enqueue the work and return its event. Threads may share a kernel.

        Dynamic sizes, padding, layout, strides and offset may differ from the configured ones. A
        refusal is a ValidationError, and leaves dst untouched.

        Args:
            tensors: The operands in order, dst last.
            window: The part of dst to write. By default, all of it.
            queue: An in-order queue of the device's context, in place of the device's own.
            wait_for: Events that must complete first.
        """
        return self._dispatcher.run(tensors, window, queue, wait_for)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {self.config!r} on {self.device.name!r}>"

    def _repr_html_(self) -> str:
        from acl_py.display.markup import code, folded, line, muted

        config = self.config
        fields = [f"{name}={info!r}" for name, info in config.operands.items()]
        fields.append(", ".join(f"{name}={value!r}" for name, value in config.attributes.items()))
        window = folded(muted(repr(self.window)), self.window.over(config.operands["dst"].shape))
        return self.explain()._repr_html_(*(line(muted(code(each))) for each in fields), window)

    def __reduce__(self) -> str:
        raise TypeError("a kernel belongs to one process: send kernel.config, and use from_config")
