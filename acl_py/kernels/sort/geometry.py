"""A job as rows to rank."""

from typing import TypeAlias

from acl_py.kernels.common.ranking.rows import Order, Rows
from acl_py.kernels.core.job import Job, Program
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.sort.config import SortConfig

SortJob: TypeAlias = Job[SortConfig]


def rows_of(job: SortJob, plan: Plan, program: Program) -> Rows:
    descending = job.config.descending
    return Rows(job, plan, program, Order(largest=descending, nan_wins=descending))


def count_and_length(job: SortJob) -> tuple[int, int]:
    length = job.config.src.sizes[job.config.axis]
    return job.config.src.size // length, length
