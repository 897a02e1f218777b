"""The host half of entries.cl: src as rows along the axis, and passes that hand on entries."""

from pathlib import Path
from typing import Any, NamedTuple

import attrs

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Walk
from acl_py.kernels.common.axes import without_axis
from acl_py.kernels.core.job import Job, Program, element
from acl_py.kernels.core.plan import Plan, Value
from acl_py.kernels.core.structs import Fields
from acl_py.runtime.commands import Buffer


def program(path: Path) -> Program:
    """Integers of one size share a program: the sign is an argument."""

    def macros(job: Job[Any]) -> dict[str, int | str]:
        dtype, outputs = job.config.src.dtype, job.config.schema().outputs
        kind = element(dtype, bits_only=dtype.kind != "f") | {"BOOL": dtype.kind == "b"}
        return kind | {"OPERANDS": 1 + len(outputs)}

    return Program(path, macros)


def entry_bytes(job: Job[Any]) -> int:
    return 8 if job.config.src.dtype.itemsize <= 4 and not job.wide else 16


class Order(NamedTuple):
    """Which element is the better. With `from_end`, it is the later of two equal ones."""

    largest: bool
    nan_wins: bool
    from_end: bool = False


@attrs.frozen
class Runs:
    """Scratch memory that holds `count` runs of `length` entries for each row."""

    buffer: Buffer
    count: int
    length: int


class Rows:
    """A job's rows, and the passes over them. Its outputs are the values, if any, and positions.

    Attributes:
        count: How many there are.
        length: The elements in each.
        lanes: The elements in a chunk of 16 bytes.
        chunks: The fewest chunks that a row spans. Another may span `skewed` more.
        packed: Whether a chunk is one aligned load.
        across: Whether neighbouring rows lie closer in memory than neighbours in a row.
        side_by_side: How many rows in turn begin at neighbouring addresses.
    """

    def __init__(self, job: Job[Any], plan: Plan, program: Program, order: Order) -> None:
        self.job, self.plan, self._program = job, plan, program
        config = job.config
        axis, src = config.axis % config.src.rank, config.src.region
        self._outputs = config.schema().outputs[::-1]
        outputs = [getattr(config, name).region for name in self._outputs]
        kept = len(outputs[0].shape) == config.src.rank
        starts = without_axis(src, axis)
        walk = Walk.over(
            starts,
            *(without_axis(each, axis) if kept else each for each in outputs),
            any_order=True,
        )
        self.count, self.length, step = walk.count, src.shape[axis], src.strides[axis]
        steps = (each.strides[axis] if kept else 0 for each in outputs)
        self._struct = Fields(walk, self.count, self.length, step, *steps)
        signed = config.src.dtype.kind == "i"
        self._order = Fields(signed, order.largest, order.nan_wins, -order.from_end)

        itemsize, (neighbours, (gap, *_)) = config.src.dtype.itemsize, walk.axes[-1]
        self.entry_bytes = entry_bytes(job)
        self.lanes = 16 // itemsize
        self.chunks = ceildiv(self.length, self.lanes)
        self.packed = step == 1 and job.aligned("src")
        self.skewed = self.packed and not Walk.over(starts).multiple_of(self.lanes)
        self.across = self.count > 1 and abs(gap) < abs(step)
        self.side_by_side = neighbours if gap == 1 and step != 1 else 1

    def scratch(self, entries_in_each: int) -> Buffer:
        return self.plan.scratch(self.count * entries_in_each * self.entry_bytes)

    def launch(
        self,
        kernel: str,
        items: int,
        *arguments: Value,
        reads: Runs | None,
        writes: tuple[int, int],
        last: bool,
        into: Buffer | None = None,
        group: int | None = None,
    ) -> Runs:
        """One pass. It `writes` (runs, length) for each row: to the outputs if it is the `last`."""
        src, dst, *values = map(self.plan.operand, ("src", *self._outputs))
        out = dst if last else into or self.scratch(writes[0] * writes[1])
        buffers = (src, reads.buffer if reads else src, out, *values)
        arguments = (*buffers, self._struct, self._order, last, *arguments)
        self.plan.launch(self._program, kernel, items, *arguments, group=group)
        return Runs(out, *writes)
