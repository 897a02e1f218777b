"""A search as all of its variants see it: `count` values, each with a row of `length` elements."""

from pathlib import Path
from typing import TypeAlias

from acl_py.kernels.addressing import Walk, broadcast_to
from acl_py.kernels.job import Job, Program, element
from acl_py.kernels.plan import Plan, Value
from acl_py.kernels.search_sorted.config import SearchSortedConfig
from acl_py.strides import Region

SearchJob: TypeAlias = Job[SearchSortedConfig]


def program(file: str, *, wide: bool = False) -> Program:
    path = Path(__file__).with_name(file)
    return Program(path, lambda job: element(job.config.values.dtype), wide=wide)


class Geometry:
    """The walk and the counts of a job.

    Attributes:
        walk: Visits each value: offsets into dst and values, and of the start of its row.
        step: The stride along a row of the sequence.
    """

    def __init__(self, job: SearchJob) -> None:
        self._config = config = job.config
        assert config.dst is not None
        sequence, dst = config.sorted_sequence.region, config.dst.region
        self.length, self.step = sequence.shape[-1], sequence.strides[-1]
        starts = Region(sequence.start, (*sequence.shape[:-1], 1), sequence.strides)
        rows = broadcast_to(starts, dst.shape) if dst.shape else Region(sequence.start, (), ())
        self.walk = Walk.over(dst, config.values.region, rows, any_order=True)
        self.count = self.walk.count
        self.int64 = config.dst.dtype.itemsize == 8

    def arguments(self, plan: Plan) -> tuple[Value, ...]:
        """What every search kernel's parameters begin with."""
        buffers = map(plan.operand, ("sorted_sequence", "values", "dst"))
        return (*buffers, self.length, self.step, self._config.right, self.int64)
