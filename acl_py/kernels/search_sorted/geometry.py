"""A search as all of its variants see it: `count` values, each with a row of `length` elements."""

from typing import TypeAlias

from acl_py.kernels.addressing import Walk, broadcast_to
from acl_py.kernels.job import Job
from acl_py.kernels.plan import Plan, Value
from acl_py.kernels.search_sorted.config import SearchSortedConfig
from acl_py.strides import Region

SearchJob: TypeAlias = Job[SearchSortedConfig]


class Geometry:
    """The walks and counts of a job.

    Attributes:
        step: The stride along a row of the sequence.
        rows: Visits the start of each row of the sequence.
        shared: Whether one row serves all values, as a broadcast one does too.
        per_row: How many consecutive steps of `walk` each row serves.
        key_size: The size of a `key` in bytes.
    """

    def __init__(self, job: SearchJob) -> None:
        self._right = job.config.right
        sequence, self._values, self._dst = (info.region for info in job.config.operands.values())
        self.length, self.step = sequence.shape[-1], sequence.strides[-1]
        self._starts = Region(sequence.start, (*sequence.shape[:-1], 1), sequence.strides)
        self.rows = Walk.over(self._starts, self._starts)
        self.shared = self.rows.linear and not self.rows.axes[0].strides[0]
        dst = job.config.operands["dst"]
        self.count, self.position_size = dst.size, dst.dtype.itemsize
        self.per_row = self.count if self.shared else dst.sizes[-1]
        self.row_count = self.count // self.per_row
        self.itemsize = job.config.values.dtype.itemsize
        self.key_size = max(4, self.itemsize)

    def walk(self) -> Walk:
        """Visits the values row after row: offsets into dst and values."""
        return Walk.over(self._dst, self._values, any_order=self.shared)

    def walk_with_rows(self) -> Walk:
        """Visits the values in dst's order: offsets into dst and values, and of the row's start."""
        shape = self._dst.shape
        rows = broadcast_to(self._starts, shape) if shape else Region(self._starts.start, (), ())
        return Walk.over(self._dst, self._values, rows, any_order=True)

    def arguments(self, plan: Plan, walk: Walk) -> tuple[Value, ...]:
        """What the parameters of each kernel that writes dst begin with."""
        buffers = map(plan.operand, ("sorted_sequence", "values", "dst"))
        int64 = self.position_size == 8
        return (*buffers, self.length, self.step, self._right, int64, walk)
