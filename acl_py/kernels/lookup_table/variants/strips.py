"""A lookup on a CPU, in strips whose tables stay in the cache."""

from pathlib import Path
from typing import Any

from acl_py.integers import ceildiv
from acl_py.kernels.common.indices import Indexing
from acl_py.kernels.core.job import Job, Program
from acl_py.kernels.core.plan import Plan, tasks
from acl_py.kernels.core.variant import Variant, job
from acl_py.kernels.lookup_table.geometry import (
    SRC,
    LookupGeometry,
    operands,
    src_bits,
    streamed_bytes,
)
from acl_py.validate import Rule, function

_PROGRAM = Program(Path(__file__).with_suffix(".cl"), src_bits, wide=True)

_STRIP_BYTES = 32 * 1024  # of src: about a first-level cache
_NARROWEST_STRIP, _WIDEST_STRIP = 64, 2**14


def _one_stride(job: Job[Any]) -> bool:
    return LookupGeometry(job).table.linear


def _plan(job: Job[Any], plan: Plan) -> None:
    shape = LookupGeometry(job)
    above, across = shape.elements.rows()
    planes, down = above.rows()
    width = _WIDEST_STRIP
    if across.strides[SRC]:  # each column has a table of its own, which all the picks should share
        (planes, across), down = shape.tables.rows(), shape.picks
        fitting = _STRIP_BYTES // (max(1, shape.table.count) * shape.itemsize)
        width = min(width, max(_NARROWEST_STRIP, fitting))
    strips = ceildiv(across.size, width)
    width = min(width, ceildiv(across.size, 16 * strips) * 16)
    lines = planes.count * ceildiv(across.size, width) * down.size
    how = Indexing(job.config, (shape.table.count,), (shape.step,))
    arguments = (*operands(plan), planes, lines, down, across, width, how)
    plan.run_tasks(_PROGRAM, "strips", tasks(job, shape.elements.count), *arguments)


STRIPS = Variant(
    name="strips",
    summary="Each core loops over strips of dst, whose tables stay in its cache.",
    programs=(_PROGRAM,),
    rules=(
        Rule(
            "lookup_table.variant.one-stride",
            function(_one_stride)(job),
            why="with axis='xyf', one stride must lead through F, Y and X",
        ),
    ),
    plan=_plan,
    cost=lambda job: job.seconds(nbytes=streamed_bytes(job)),
    suits="cpu",
)
