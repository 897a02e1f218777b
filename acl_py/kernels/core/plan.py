"""`Plan`: where a variant writes down its launches."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from acl_py.integers import ceildiv, round_up
from acl_py.kernels.core.job import GROUP, Job, Program
from acl_py.kernels.core.structs import Struct, to_bytes
from acl_py.runtime.commands import (
    AFFINITY,
    MAX_TASKS,
    Argument,
    Buffer,
    Commands,
    Launch,
    LocalMemory,
    Packed,
)

Value: TypeAlias = int | np.generic | Buffer | LocalMemory | Packed | Struct | None
Extent: TypeAlias = int | tuple[int, ...]

ZERO = Program(Path(__file__).with_name("zero.cl"), wide=True)

MAX_ITEMS = 2**30  # so that a 32-bit FOR_EACH cannot wrap
_MAX_OUTER_GROUPS = 2**16 - 1  # what some GPUs allow along a launch's second and third axes
_TASK_ITEMS = 2**14  # less work than this is not worth waking another core for
_ITEMS_PER_UNIT = 2048  # what fills a GPU's compute unit


class Plan:
    """A list of launches and scratch buffers. Nothing is compiled or allocated by writing one.

    A kernel argument is one of: an `int` or a struct such as a `Walk`, passed in words of `idx`; a
    NumPy scalar, passed as its own type; what `operand`, `scratch`, `packed` or `local` gave; or
    None for a buffer that is not used, since each buffer slows a launch.

    Attributes:
        vector: The elements of dst that a work-item handles together: the window's inner step.
    """

    def __init__(self, job: Job[Any]) -> None:
        self._job = job
        self._operands = tuple(job.config.operands)
        self._steps: list[Launch] = []
        self._scratch: list[int] = []
        self.vector = 1

    def operand(self, name: str) -> Buffer:
        """The whole buffer of an operand. Its `region.start` says where the tensor begins."""
        return Buffer(self._operands.index(name))

    def scratch(self, nbytes: int, *, zeroed: bool = False) -> Buffer:
        """Global memory that lasts for one run."""
        buffer = Buffer(len(self._operands) + len(self._scratch))
        unit = 16 if zeroed else 4
        units = max(1, ceildiv(nbytes, unit))
        self._scratch.append(units * unit)
        if zeroed:
            self.launch(ZERO, "zero", units, buffer, units)
        return buffer

    def packed(
        self, name: str, nbytes: int, write: Callable[["Plan", Buffer, Buffer], None]
    ) -> Buffer | Packed:
        """An input, rearranged by the launches that `write(plan, input, packed)` puts down.

        They run once if the input is a constant, and otherwise at each run, into scratch memory.
        """
        if name not in self._job.constants:
            write(self, self.operand(name), buffer := self.scratch(nbytes))
            return buffer
        once = Plan(self._job)
        once._operands = (name, "packed")
        write(once, Buffer(0), Buffer(1))
        return Packed(name, nbytes, once.commands())

    def local(self, nbytes: int) -> LocalMemory:
        """Local memory for each work-group."""
        return LocalMemory(nbytes)

    def launch(
        self,
        program: Program,
        kernel: str,
        items: Extent,
        *arguments: Value,
        group: Extent | None = None,
    ) -> None:
        """Run `items` work-items, rounded up to whole work-groups. For none, nothing is launched.

        Tuples give two or three axes, the fastest first. At most 2**30 work-items are started along
        the first and 65,535 work-groups along the others, so a kernel loops with FOR_EACH_ALONG.
        """
        counts = items if isinstance(items, tuple) else (items,)
        sides = group if isinstance(group, tuple) else (group or self._job.group,)
        if not len(sides) <= len(counts) <= 3:
            raise ValueError(f"a launch has 1 to 3 axes, got {items} in work-groups of {group}")
        if all(counts):
            sides, wide = (*sides, 1, 1)[: len(counts)], program.wide or self._job.wide
            limits = (MAX_ITEMS, *(side * _MAX_OUTER_GROUPS for side in sides[1:]))
            size = tuple(map(round_up, map(min, counts, limits), sides))
            values = tuple(_as_argument(argument, wide) for argument in arguments)
            self._steps.append(Launch(program.build(self._job), kernel, size, sides, values))

    def spread(self, program: Program, kernel: str, count: int, *arguments: Value) -> None:
        """Launch what fills the device: work-items on a GPU, and a task for each core of a CPU.

        The kernel tells the two apart by the macro GPU.
        """
        if self._job.gpu:
            self.launch(program, kernel, resident(self._job, count), *arguments)
        else:
            self.launch(program, kernel, tasks(self._job, count), *arguments, group=1)

    def run_tasks(self, program: Program, kernel: str, count: int, *arguments: Value) -> None:
        """Launch `count` tasks for a CPU's cores, each of which takes its number by affinity.cl."""
        assert count <= MAX_TASKS
        self.launch(program, kernel, count, *arguments, AFFINITY, group=1)

    def commands(self) -> Commands:
        return Commands(tuple(self._steps), tuple(self._scratch))


def tasks(job: Job[Any], elements: int) -> int:
    """How many of a CPU's cores to use on this many elements."""
    return min(job.device.compute_units, MAX_TASKS, ceildiv(elements, _TASK_ITEMS))


def resident(job: Job[Any], items: int) -> int:
    """`items`, or as many work-items as a GPU runs at once if that is fewer."""
    return min(items, job.device.compute_units * _ITEMS_PER_UNIT)


def larger_group(job: Job[Any], items: int) -> int:
    """`items` where a light kernel is known to run in groups so large, unless a size was chosen."""
    return items if job.device.ptx and job.group == GROUP else job.group


def _as_argument(argument: Value, wide: bool) -> Argument:
    if isinstance(argument, Buffer | LocalMemory | Packed | None):
        return argument
    if isinstance(argument, np.generic):
        return argument.tobytes()
    return to_bytes([argument] if isinstance(argument, int) else argument.words(wide), wide)
