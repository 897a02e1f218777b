"""`Plan`: where a variant writes down its launches."""

from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from acl_py.kernels.addressing import Struct, pack
from acl_py.kernels.job import Job, Program
from acl_py.runtime.plan import MAX_TASKS, SEATS, Argument, Buffer, Commands, Launch, LocalMemory

Value: TypeAlias = int | np.generic | Buffer | LocalMemory | Struct

ZERO = Program(Path(__file__).with_name("zero.cl"), wide=True)

MAX_ITEMS = 2**30  # so that a 32-bit FOR_EACH cannot wrap
_TASK_ITEMS = 2**14  # less work than this is not worth waking another core for
_ITEMS_PER_UNIT = 2048  # what fills a GPU's compute unit


class Plan:
    """A list of launches and scratch buffers. Nothing is compiled or allocated by writing one.

    A kernel argument is one of: an `int` or a struct such as a `Walk`, passed in words of `idx`; a
    NumPy scalar, passed as its own type; or what `operand`, `scratch` or `local` returned.

    Attributes:
        vector: The elements of dst that a work-item handles together: the window's inner step.
    """

    def __init__(self, job: Job[Any]) -> None:
        self._job = job
        self._operands = job.config.schema().operands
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
        units = max(1, -(-nbytes // unit))
        self._scratch.append(units * unit)
        if zeroed:
            self.launch(ZERO, "zero", units, buffer, units)
        return buffer

    def local(self, nbytes: int) -> LocalMemory:
        """Local memory for each work-group."""
        return LocalMemory(nbytes)

    def launch(
        self, program: Program, kernel: str, items: int, *arguments: Value, group: int | None = None
    ) -> None:
        """Run `items` work-items, rounded up to whole work-groups. For none, nothing is launched.

        At most 2**30 are started, so a kernel that may have more loops with FOR_EACH.
        """
        if items:
            group, wide = group or self._job.group, program.wide or self._job.wide
            size = -(-min(items, MAX_ITEMS) // group) * group
            packed = tuple(_packed(argument, wide) for argument in arguments)
            self._steps.append(Launch(program.build(self._job), kernel, (size,), (group,), packed))

    def spread(self, program: Program, kernel: str, count: int, *arguments: Value) -> None:
        """Launch what fills the device: work-items on a GPU, and a task for each core of a CPU.

        The kernel tells the two apart by the macro GPU.
        """
        if self._job.gpu:
            self.launch(program, kernel, resident(self._job, count), *arguments)
        else:
            self.launch(program, kernel, tasks(self._job, count), *arguments, group=1)

    def run_tasks(self, program: Program, kernel: str, count: int, *arguments: Value) -> None:
        """Launch `count` tasks for a CPU's cores, each of which takes its number by seats.cl."""
        assert count <= MAX_TASKS
        self.launch(program, kernel, count, *arguments, SEATS, group=1)

    def commands(self) -> Commands:
        return Commands(tuple(self._steps), tuple(self._scratch))


def tasks(job: Job[Any], elements: int) -> int:
    """How many of a CPU's cores to use on this many elements."""
    return min(job.device.compute_units, MAX_TASKS, -(-elements // _TASK_ITEMS))


def resident(job: Job[Any], items: int) -> int:
    """`items`, or as many work-items as a GPU runs at once if that is fewer."""
    return min(items, job.device.compute_units * _ITEMS_PER_UNIT)


def _packed(argument: Value, wide: bool) -> Argument:
    if isinstance(argument, Buffer | LocalMemory):
        return argument
    if isinstance(argument, np.generic):
        return argument.tobytes()
    return pack([argument] if isinstance(argument, int) else argument.words(wide), wide)
