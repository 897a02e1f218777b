"""A search on a CPU, in trees that stay in each core's cache."""

from pathlib import Path

from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.core.job import Program
from acl_py.kernels.core.plan import Plan, tasks
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.search_sorted.geometry import SearchGeometry, SearchJob, Tree, key_macros

_PROGRAM = Program(Path(__file__).with_suffix(".cl"), key_macros)

_CORE_TREE_BYTES = 256 * 1024  # what stays in a core's own cache
_LINE_BYTES = 64

# For cost estimates.
_CPU_STEP_SECONDS, _CPU_ROW_SECONDS = 0.7e-9, 30e-9


def _plan(job: SearchJob, plan: Plan) -> None:
    shape = SearchGeometry(job)
    cores = tasks(job, shape.count)
    most = min(shape.per_row, shape.count // cores, _CORE_TREE_BYTES // shape.key_size)
    tree = Tree.over(shape.length, most)
    room = 2**tree.depth + _LINE_BYTES  # no two tasks share a cache line
    work = (*shape.arguments(plan, shape.walk()), shape.count, shape.rows, Divisor(shape.per_row))
    trees = plan.scratch(cores * room * shape.key_size)
    plan.run_tasks(_PROGRAM, "cores", cores, *work, *tree, trees, room)


def _cost(job: SearchJob) -> float:
    shape = SearchGeometry(job)
    searching = shape.count * (shape.length.bit_length() + 2) * _CPU_STEP_SECONDS
    return (searching + (shape.row_count - 1) * _CPU_ROW_SECONDS) / job.device.compute_units


CORES = Variant(
    name="cores",
    summary="Each core interleaves branch-free searches in a tree that stays in its cache.",
    programs=(_PROGRAM,),
    plan=_plan,
    cost=_cost,
    suits="cpu",
)
