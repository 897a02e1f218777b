"""The host half of rows.cl: the operands as rows of tiles, and the passes over them."""

import enum
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from acl_py.integers import ceildiv, round_up
from acl_py.kernels.common.addressing import Divisor, Walk
from acl_py.kernels.common.axes import without_axis
from acl_py.kernels.core.job import Job, Macros, Program, element
from acl_py.kernels.core.plan import Plan, Value
from acl_py.kernels.core.structs import Fields
from acl_py.kernels.scan.config import ScanConfig

ScanJob: TypeAlias = Job[ScanConfig]

_FAN_IN = 32  # as in rows.cl


class Writes(enum.IntFlag):
    """What a launch writes: the tiles' sums, or dst. It may write both if it has whole rows."""

    SUMS = 1
    DST = 2


def program(path: Path, *, wide: bool = False, **more: int) -> Program:
    def macros(job: ScanJob) -> Macros:
        dtype = job.config.src.dtype
        return {**element(dtype, bits_only=dtype.kind != "f"), **more}

    return Program(path, macros, wide=wide)


class ScanRows:
    """A job as inclusive scans from the start of each row.

    A reversed scan has negative steps. An exclusive one lacks the last term, and writes each sum
    one place later.

    Attributes:
        walk: Visits the first term of each row, and the place of its first sum.
        length: The terms in a row.
        steps: Along a row of src, and of dst.
        across: Whether neighbouring rows lie closer in memory than neighbours in a row.
        number_bytes: The size of the type in which it adds.
    """

    def __init__(self, job: ScanJob) -> None:
        config = job.config
        axis, self._exclusive = config.axis % config.src.rank, config.exclusive
        size = config.src.sizes[axis]
        self.steps, starts = [], []
        for region, late in ((config.src.region, 0), (config.dst.region, config.exclusive)):
            stride = region.strides[axis]
            start = region.start + stride * (size - 1 - late if config.reverse else late)
            starts.append(without_axis(region, axis)._replace(start=start))
            self.steps.append(-stride if config.reverse else stride)
        self.walk, self.length = Walk.over(*starts, any_order=True), size - config.exclusive
        gap = self.walk.axes[-1].strides[0]
        self.across = self.walk.count > 1 and (size == 1 or abs(gap) < abs(self.steps[0]))
        self.number_bytes = max(4, config.src.dtype.itemsize)

    def tiles(self, tile: int) -> int:
        return max(1, ceildiv(self.length, tile))

    def scan(
        self,
        plan: Plan,
        program: Program,
        tile: int,
        launch: Callable[[tuple[Value, ...]], None],
        *,
        whole_rows: bool = False,
        waits: bool = False,
        lanes: int = 1,
    ) -> None:
        """Add up each tile, add up blocks of tiles, and scan each tile.

        Args:
            tile: The terms in one: a power of two.
            launch: Puts down a pass, given what SCANNING stands for.
            whole_rows: A work-item takes a row's tiles in order, so that one pass does it all.
            waits: One pass does it all, on scratch of zeros that has a counter after the sums.
            lanes: The scratch rounds each run of neighbouring rows up to a multiple of this.
        """
        tiles, run = self.tiles(tile), self.walk.axes[-1].size
        count = self.walk.count // run * round_up(run, lanes)
        sums = plan.scratch((count * (tiles - 1) + waits) * self.number_bytes, zeroed=waits)
        pitches = (1, count) if self.across else (tiles - 1, 1)
        shape = (self.walk.count, self.length, tiles, self._exclusive, self.across)
        rows = Fields(self.walk, *shape, *self.steps, *pitches)
        operands = (plan.operand("src"), plan.operand("dst"), sums, rows)
        if whole_rows or waits:
            launch((*operands, Writes.SUMS | Writes.DST))
            return
        if tiles > 1:
            launch((*operands, Writes.SUMS))
        block = 1
        while (blocks := (tiles - 1) // block) > 1:
            chunks = ceildiv(blocks, _FAN_IN)
            sizes = (count * chunks, Divisor(count if self.across else chunks), block, blocks)
            plan.launch(program, "add_blocks", count * chunks, sums, rows, *sizes)
            block *= _FAN_IN
        launch((*operands, Writes.DST))


def cost_of_three_passes(job: ScanJob) -> float:
    return job.seconds(nbytes=3 * job.config.src.size * job.config.src.dtype.itemsize, launches=3)
