"""A search as all of its variants see it: `count` values, each with a row of `length` elements."""

from typing import NamedTuple, TypeAlias

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Walk, broadcast_to
from acl_py.kernels.core.job import Job, element
from acl_py.kernels.core.plan import Plan, Value
from acl_py.kernels.search_sorted.config import SearchSortedConfig
from acl_py.strides import Region
from acl_py.validate import Rule, device

SearchJob: TypeAlias = Job[SearchSortedConfig]

LOCAL_DEPTH = 12
LOCAL_BYTES = 4 << LOCAL_DEPTH  # more would keep work-groups off a compute unit


TREES_FIT = Rule(
    "search_sorted.variant.local-memory",
    device.local_memory > LOCAL_BYTES,
    why="its trees must fit in local memory",
)


def key_macros(job: SearchJob) -> dict[str, int | str]:
    """The macros of keys.cl."""
    dtype = job.config.values.dtype
    return element(dtype) | {"BOOL": dtype.kind == "b"}


class SearchGeometry:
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


class Tree(NamedTuple):
    """A tree of 2**depth samples of a row, one from each `run` elements."""

    depth: int
    run: int

    @classmethod
    def over(cls, length: int, most: int) -> "Tree":
        """The tree of the whole row, or else the largest one of at most `most` samples."""
        depth = min(max(length - 1, 0).bit_length(), most.bit_length() - 1)
        return cls(depth, max(1, ceildiv(length, 2**depth)))
