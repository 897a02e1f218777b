"""Checks and times the other libraries, each in the fastest of its idioms."""

import contextlib
import functools
import importlib
import math
import os
import warnings
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import attrs
import numpy as np

import acl_py as acl
from benchmarks.case import CORES, Array, Case, Idiom, is_transposed
from benchmarks.layer import Layer
from benchmarks.ours import Resident, attempt
from benchmarks.results import WRONG, Timing
from benchmarks.timing import measure
from benchmarks.turns import alone

TF32_TOLERANCE = 1e-2


class Peer:
    """A library that runs each operation as it is called. As it stands, this is NumPy.

    `family` is its key in an operator's idioms, `kinds` the devices on which it is a peer by
    default, and `repeatable` whether its scatter gives the same result every time.
    """

    module: ClassVar[str] = "numpy"
    family: ClassVar[str] = "numpy"
    kinds: ClassVar[tuple[str, ...]] = ("cpu",)
    repeatable: ClassVar[bool] = True

    def __init__(self, device: acl.Device) -> None:
        self.library: Any = importlib.import_module(self.module)

    def time(self, case: Case, expected: Array, only: str | None = None) -> Timing | None:
        """The fastest idiom that gives a right result, or None if this peer sits the case out."""
        idioms = [idiom for idiom in self._idioms(case) if only in (None, str(idiom))]
        if not idioms:
            return None
        try:
            with warnings.catch_warnings(action="ignore"), self._settings(case):
                return self._fastest(case, expected, idioms)
        except Exception as error:
            return Timing.failed(error)

    def _fastest(self, case: Case, expected: Array, idioms: list[Idiom]) -> Timing:
        @functools.cache
        def operand(
            position: int, dtype: str | None, arrange: Callable[[Array], Array] | None
        ) -> Any:
            array = arrange(case.operands[position]) if arrange else case.operands[position]
            array = array.astype(dtype or array.dtype, copy=False)
            return self._upload_transposed(array) if is_transposed(array) else self._upload(array)

        def binder(idiom: Idiom) -> Callable[[], Callable[[], Any]]:
            inputs = [
                operand(at, idiom.index if at == case.operator.indices else None, idiom.arrange)
                for at in range(len(case.operands) - 1)
            ]
            start = operand(-1, None, None)
            constants = [self._upload(array) for array in idiom.constants]
            function = self._compile(case, idiom)
            return lambda: self._bind(case, function, inputs, start, constants)

        timed: list[tuple[float, str, Callable[[], Callable[[], Any]]]] = []
        failures = []
        warm = []
        for idiom in idioms:
            try:
                bind = binder(idiom)
                call = bind()
                self._wait(call())
                warm.append((call, str(idiom), bind))
            except Exception as error:
                failures.append(Timing.failed(error, str(idiom)))
        with alone():
            for call, how, bind in warm:
                best = min((entry[0] for entry in timed), default=math.inf)
                timed.append((measure(call, self._wait, give_up_above=1.5 * best), how, bind))
        timed.sort(key=lambda entry: entry[0])
        # A check costs more than a timing, so an idiom gets one only when it would be reported.
        while timed:
            seconds, how, bind = timed.pop(0)
            result = self._download(bind()()).reshape(expected.shape)
            if case.accepts(expected, result, ordered=False):
                slower = (Timing(*entry[:2]) for entry in timed)
                return Timing(seconds, how, passed_over=(*slower, *failures))
            failures.append(Timing(how=how, error=WRONG))
        return attrs.evolve(failures[-1], passed_over=tuple(failures[:-1]))

    def _idioms(self, case: Case) -> list[Idiom]:
        return list(case.operator.idioms(case).get(self.family, ()))

    def _settings(self, case: Case) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def _compile(self, case: Case, idiom: Idiom) -> Callable[..., Any]:
        return functools.partial(idiom.call, self.library)

    def _bind(
        self,
        case: Case,
        function: Callable[..., Any],
        inputs: list[Any],
        start: Any,
        constants: list[Any],
    ) -> Callable[[], Any]:
        """A call on a fresh copy of dst."""
        dst = self._copy(start)

        def call() -> Any:
            if case.restore:
                dst[case.restore] = start[case.restore]
            result = function(*inputs, dst, *constants)
            return dst if result is None else result

        return call

    def _upload(self, array: Array) -> Any:
        return self.library.array(array)

    def _upload_transposed(self, array: Array) -> Any:
        return self._upload(array.T).T

    def _copy(self, array: Any) -> Any:
        return array.copy()

    def _download(self, array: Any) -> Array:
        return np.asarray(array)

    def _wait(self, result: Any) -> None:
        """NumPy has finished by the time it returns."""


class OwnFloat32(Peer):
    """The rival of a product of integers: our own, of the same values as float32."""

    def __init__(self, device: acl.Device) -> None:
        self._device = device

    def time(self, case: Case, expected: Array, only: str | None = None) -> Timing | None:
        if not (twin := case.in_float32):
            return None

        def work() -> Timing:
            resident = Resident(twin, expected.astype("float32"), self._device)
            return resident.time_kernel(resident.configure(), ordered=False)

        return attempt(work, "")


class CuPy(Peer):
    module = family = "cupy"
    kinds = ("gpu",)
    repeatable = False

    def __init__(self, device: acl.Device) -> None:
        if device.kind == "cpu":
            raise RuntimeError("CuPy runs only on a GPU")
        super().__init__(device)
        self._wait(None)

    def _download(self, array: Any) -> Array:
        return np.asarray(self.library.asnumpy(array))

    def _wait(self, result: Any) -> None:
        self.library.cuda.runtime.deviceSynchronize()


class Torch(Peer):
    module = "torch"
    family = "torch"
    kinds: ClassVar[tuple[str, ...]] = ("cpu", "gpu")
    repeatable = False

    def __init__(self, device: acl.Device) -> None:
        # A pool of compilers would still be starting up, on our cores, while we time.
        os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
        super().__init__(device)
        self._device = "cpu" if device.kind == "cpu" else "cuda"
        self.library.set_num_threads(CORES)
        backends = self.library.backends
        backends.cuda.matmul.allow_tf32 = backends.cudnn.allow_tf32 = False
        backends.cudnn.benchmark = True
        self._wait(None)

    def _upload(self, array: Array) -> Any:
        return self.library.from_numpy(array).to(self._device, copy=True)

    def _upload_transposed(self, array: Array) -> Any:
        # This keeps every stride, even of an axis of size 1, by which PyTorch knows channels last.
        return self._upload(array)

    def _copy(self, array: Any) -> Any:
        return array.clone()

    def _download(self, array: Any) -> Array:
        return np.asarray(array.cpu().numpy())

    def _wait(self, result: Any) -> None:
        if self._device == "cuda":
            self.library.cuda.synchronize()


class DeterministicTorch(Torch):
    repeatable = True

    def _idioms(self, case: Case) -> list[Idiom]:
        return super()._idioms(case) if case.any_order else []

    @contextlib.contextmanager
    def _settings(self, case: Case) -> Iterator[None]:
        # The mode also fills each new tensor with NaN, which a repeatable result does not need.
        deterministic: Any = importlib.import_module("torch.utils.deterministic")
        deterministic.fill_uninitialized_memory = False
        self.library.use_deterministic_algorithms(True)
        try:
            yield
        finally:
            self.library.use_deterministic_algorithms(False)


@contextlib.contextmanager
def with_tf32(torch: Any) -> Iterator[None]:
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = True
    try:
        yield
    finally:
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False


class TorchInTF32(Torch):
    """It rounds each factor of a product to 11 bits, and so may be further off."""

    kinds = ("gpu",)

    def time(self, case: Case, expected: Array, only: str | None = None) -> Timing | None:
        if not (isinstance(case, Layer) and case.fmas):
            return None
        with with_tf32(self.library):
            return super().time(attrs.evolve(case, tolerance=TF32_TOLERANCE), expected, only)


class CompiledTorch(Torch):
    family = "torch-compile"
    kinds = ("gpu",)

    @contextlib.contextmanager
    def _settings(self, case: Case) -> Iterator[None]:
        # Rows share their idioms, and after a few shapes of one function PyTorch stops compiling.
        self.library.compiler.reset()
        yield

    def _compile(self, case: Case, idiom: Idiom) -> Callable[..., Any]:
        compiled = self.library.compile(idiom.call, fullgraph=True, dynamic=False)
        return functools.partial(compiled, self.library)


class Jax(Peer):
    """JAX has no views and never writes in place: we transpose inside `jit`, and donate dst."""

    module = family = "jax"
    kinds = ("gpu",)
    repeatable = False

    def __init__(self, device: acl.Device) -> None:
        # Otherwise JAX takes most of the GPU's memory for itself.
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        super().__init__(device)
        self._device = self.library.devices("cpu" if device.kind == "cpu" else "gpu")[0]
        self.library.config.update("jax_default_matmul_precision", "highest")  # not TF32

    @contextlib.contextmanager
    def _settings(self, case: Case) -> Iterator[None]:
        self.library.config.update("jax_enable_x64", any(a.itemsize == 8 for a in case.operands))
        yield

    def _compile(self, case: Case, idiom: Idiom) -> Callable[..., Any]:
        given = () if idiom.arrange else case.operands
        transposed = {at for at, array in enumerate(given) if is_transposed(array)}

        def traced(*arrays: Any) -> Any:
            views = (array.T if at in transposed else array for at, array in enumerate(arrays))
            return idiom.call(self.library, *views)

        donated = (len(case.operands) - 1,) if _carries_dst(case) else ()
        compiled: Callable[..., Any] = self.library.jit(traced, donate_argnums=donated)
        return compiled

    def _bind(
        self,
        case: Case,
        function: Callable[..., Any],
        inputs: list[Any],
        start: Any,
        constants: list[Any],
    ) -> Callable[[], Any]:
        if not _carries_dst(case):
            return functools.partial(
                function, *inputs, start if case.operator.in_place else None, *constants
            )
        dst = self._copy(start)

        def call() -> Any:
            nonlocal dst
            dst = function(*inputs, dst, *constants)
            return dst

        return call

    def _upload(self, array: Array) -> Any:
        return self.library.device_put(array, self._device)

    def _upload_transposed(self, array: Array) -> Any:
        return self._upload(array.T)

    def _wait(self, result: Any) -> None:
        result.block_until_ready()


def _carries_dst(case: Case) -> bool:
    return case.operator.in_place and not case.restore
