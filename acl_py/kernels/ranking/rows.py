"""The host half of entries.cl: src as rows along the axis, and passes that hand on entries."""

from pathlib import Path
from typing import Any

import attrs

from acl_py.kernels.addressing import Walk
from acl_py.kernels.axes import without_axis
from acl_py.kernels.fields import Fields
from acl_py.kernels.job import Job, Program, element
from acl_py.kernels.plan import Plan, Value
from acl_py.kernels.ranking.config import TopKConfig
from acl_py.runtime.plan import Buffer


def program(file: str) -> Program:
    """Integers of one size share a program: the sign is an argument."""

    def macros(job: Job[Any]) -> dict[str, int | str]:
        dtype = job.config.src.dtype
        return element(dtype, bits_only=dtype.kind != "f")

    return Program(Path(__file__).with_name(file), macros)


@attrs.frozen
class Runs:
    """Scratch memory that holds `count` runs of `length` entries for each row."""

    buffer: Buffer
    count: int
    length: int


class Rows:
    """A job's rows, and the passes over them.

    Attributes:
        count: How many there are.
        length: The elements in each.
        lanes: The elements in a chunk of 16 bytes.
        chunks: The fewest chunks that a row spans. Another may span `skewed` more.
        packed: Whether a chunk is one aligned load.
        across: Whether neighbouring rows lie closer in memory than neighbours in a row.
        side_by_side: How many rows in turn begin at neighbouring addresses.
    """

    def __init__(self, job: Job[Any], plan: Plan, program: Program) -> None:
        self.job, self.plan, self._program = job, plan, program
        config = job.config
        axis, src, dst = config.axis % config.src.rank, config.src.region, config.dst.region
        kept = config.dst.rank == config.src.rank
        starts = without_axis(src, axis)
        walk = Walk.over(starts, without_axis(dst, axis) if kept else dst, any_order=True)
        self.count, self.length, step = walk.count, src.shape[axis], src.strides[axis]
        self._struct = Fields(walk, self.count, self.length, step, dst.strides[axis] if kept else 0)
        self._order = _order(config)

        itemsize, (neighbours, (gap, _)) = config.src.dtype.itemsize, walk.axes[-1]
        self.entry_bytes = 8 if itemsize <= 4 and not job.wide else 16
        self.lanes = 16 // itemsize
        self.chunks = -(-self.length // self.lanes)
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
        """One pass. It `writes` (runs, length) for each row: to dst if it is the `last`."""
        src, dst = self.plan.operand("src"), self.plan.operand("dst")
        out = dst if last else into or self.scratch(writes[0] * writes[1])
        common = (src, reads.buffer if reads else src, out, self._struct, self._order, last)
        self.plan.launch(self._program, kernel, items, *common, *arguments, group=group)
        return Runs(out, *writes)


def _order(config: Any) -> Fields:
    signed = config.src.dtype.kind == "i"
    if isinstance(config, TopKConfig):
        return Fields(signed, config.largest, config.largest, 0)
    return Fields(signed, config.operation == "max", True, -config.select_last_index)
