"""The words in which a workload is written."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar, TypeAlias

import attrs
import numpy as np
from numpy.typing import NDArray

import acl_py as acl

Array: TypeAlias = NDArray[Any]
Idioms: TypeAlias = Mapping[str, Sequence["Idiom"]]
Layout: TypeAlias = Callable[[Array], acl.TensorInfo]

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@attrs.frozen(eq=False)
class Idiom:
    """One way for a peer to do the work.

    `call(library, *inputs, dst, *constants)` returns the result, in any shape with the same
    elements, or None after writing it into dst. `index` is the dtype in which it wants the indices.
    `constants` are made before timing, so they may depend on shapes but never on the data.
    `arrange` gives each input the layout that it wants, also before timing.
    """

    name: str
    call: Callable[..., Any]
    index: str | None = None
    constants: tuple[Array, ...] = ()
    arrange: Callable[[Array], Array] | None = None

    def with_each_index(self) -> list["Idiom"]:
        return [attrs.evolve(self, index=dtype) for dtype in ("int32", "int64")]

    def __str__(self) -> str:
        return f"{self.name}, {self.index}" if self.index else self.name


@attrs.frozen
class Operator:
    """A kernel class and its one-call function, by name, and how the peers do the same.

    `idioms` gives them by a peer's `family`.
    `indices` is the position of the operand that holds indices.
    `least_bytes` is the fewest bytes that must move, by default each operand once.
    """

    kernel_name: str
    function_name: str
    idioms: Callable[["Case"], Idioms]
    indices: int | None = None
    in_place: bool = False
    least_bytes: Callable[["Case"], int] = lambda case: sum(a.nbytes for a in case.operands)

    @property
    def available(self) -> bool:
        return hasattr(acl, self.kernel_name)

    @property
    def kernel(self) -> Any:
        return getattr(acl, self.kernel_name)

    @property
    def function(self) -> Any:
        return getattr(acl, self.function_name)

    def function_arguments(self, operands: Sequence[Any]) -> Sequence[Any]:
        """The one-call function's arguments, given the kernel's."""
        return operands[::-1] if self.in_place else operands[:-1]


@attrs.frozen(eq=False)
class Case:
    """The data for one call. `operands` ends with dst, as it is before the call.

    `any_order(case, expected, result)` is set where the order of updates shows in the result, and
    says whether some order could have given it.
    `restore` is the first part of dst, or all, to put back inside each timed call, ours and the
    peers', where a dst left by the last call would make the next one easier.
    `separable` lists the operands that can be cut along their last axis together with the result.
    `constant` names the second operand if we may pack it once.
    `fmas` counts the float multiply-adds for the floor, or is None where no floor is known.
    `in_float32` is the same work in floats, as the rival of a case in integers.
    """

    operator: Operator
    operands: tuple[Array, ...]
    attributes: Mapping[str, Any] = attrs.field(factory=dict)
    any_order: Callable[["Case", Array, Array], bool] | None = None
    restore: slice | None = None
    separable: tuple[int, ...] = ()
    constant: str | None = None
    fmas: int | None = 0
    in_float32: "Case | None" = None
    checked_by_peers: ClassVar[bool] = False

    def with_operand(self, position: int, array: Array) -> "Case":
        operands = (*self.operands[:position], array, *self.operands[position + 1 :])
        return attrs.evolve(self, operands=operands)

    def expected(self, device: "acl.Device") -> Array:
        """What every result is held against."""
        return self.reference()

    def reference(self) -> Array:
        """The exact result, on several cores where it can be cut: it outlasts the timing."""
        arrays = self.operands if self.operator.in_place else self.operands[:-1]
        count = min(CORES, 8, arrays[self.separable[0]].shape[-1]) if self.separable else 1

        def part(number: int) -> Array:
            cut = [
                np.array_split(array, count, axis=-1)[number] if at in self.separable else array
                for at, array in enumerate(arrays)
            ]
            return np.asarray(self.operator.kernel.reference(*cut, **self.attributes))

        if count == 1:
            return part(0)
        with ThreadPoolExecutor(count) as pool:
            return np.concatenate(list(pool.map(part, range(count))), axis=-1)

    def call_function(self, device: "acl.Device | str | None") -> Any:
        """The one-call function, with NumPy arrays in and out."""
        arguments = self.operator.function_arguments(self.operands)
        return self.operator.function(*arguments, **self.attributes, device=device)

    def accepts(self, expected: Array, result: Array, *, ordered: bool) -> bool:
        """Whether a result is right: bit for bit, unless it was free to choose its order."""
        if (result.dtype, result.shape) != (expected.dtype, expected.shape):
            return False
        if ordered or self.any_order is None:
            return np.array_equal(bits(result), bits(expected))
        return self.any_order(self, expected, result)

    def __str__(self) -> str:
        return ", ".join(f"{a.dtype}[{'x'.join(map(str, a.shape))}]" for a in self.operands)


@attrs.frozen
class Size:
    """Turns a workload's nominal sizes into those of one run."""

    factor: float
    odd: bool = False

    def outer(self, nominal: int) -> int:
        return max(1, round(nominal * self.factor)) | self.odd

    def side(self, nominal: int) -> int:
        """A side of a square shape."""
        return Size(math.sqrt(self.factor), self.odd).outer(nominal)

    def inner(self, nominal: int) -> int:
        """A size that defines the workload, and so does not scale."""
        return (nominal - 1) | 1 if self.odd else nominal


def dense(array: Array) -> acl.TensorInfo:
    return acl.TensorInfo(array.shape, array.dtype)


def _padded(array: Array) -> acl.TensorInfo:
    # Padding a column or a list of coordinates would multiply the bytes that must move.
    if array.ndim < 2 or array.shape[-1] <= 2:
        return dense(array)
    return dense(array).replace(padding=[(0, 0)] * (array.ndim - 1) + [(1, 2)])


@attrs.frozen
class Cliff:
    """An awkward relative of a workload. `serial` marks an ordered float sum into few places."""

    name: str
    odd: bool = False
    change: Callable[[Case], Case] | None = None
    layout: Layout = dense
    serial: bool = False


ODD = Cliff("odd", odd=True)
MISALIGNED = Cliff("misaligned", layout=lambda array: dense(array).replace(offset=1))
PADDED = Cliff("padded", layout=_padded)


@attrs.frozen
class Workload:
    """A row of the benchmark. `unordered_too` adds a second one with `ordered=False`."""

    name: str
    group: str
    make: Callable[[Size], Case]
    cliffs: tuple[Cliff, ...] = ()
    unordered_too: bool = False


def bits(array: Array) -> Array:
    return array.view(f"u{array.itemsize}")


def is_transposed(array: Array) -> bool:
    """Whether an operand stands for a transposed view, which every library must be given as one."""
    return array.flags.f_contiguous and not array.flags.c_contiguous
