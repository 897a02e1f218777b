"""ScatterElements on a GPU, with a few updates to each line."""

from pathlib import Path

from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.core.job import Program
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import Variant, job
from acl_py.kernels.scatter.geometry import LINE_BYTES, reduce_macros
from acl_py.kernels.scatter_elements.geometry import ElementsJob, Lines
from acl_py.validate import Rule, function

_PROGRAM = Program(Path(__file__).with_suffix(".cl"), reduce_macros)

_FEW = 32  # updates of one line, each with a bit in few.cl

# For cost estimates.
_COMPARISON_BYTES = 2  # what a GPU moves in the time that it takes to compare two indices


def _plan(job: ElementsJob, plan: Plan) -> None:
    if updates := job.config.updates.size:
        lines = Lines(job)
        order = (Divisor(lines.length), Divisor(lines.count), lines.across)
        plan.launch(_PROGRAM, "apply_few", updates, *lines.arguments(job.config, plan), *order)


def _cost(job: ElementsJob) -> float:
    lines = Lines(job)
    touched = min(lines.length * LINE_BYTES / 2, lines.size * lines.itemsize)
    each = lines.length * (4 + lines.itemsize + lines.length * _COMPARISON_BYTES)
    return job.seconds(nbytes=lines.count * (each + touched))


@function
def _updates_in_a_line(job: ElementsJob) -> int:
    return job.config.updates.sizes[job.config.axis]


FEW = Variant(
    name="few",
    summary="Each update compares its index with the rest of its line, and the first applies all.",
    programs=(_PROGRAM,),
    rules=(
        Rule(
            "scatter_elements.variant.few-updates",
            _updates_in_a_line(job) <= _FEW,
            why="it compares every pair of a line's indices",
        ),
    ),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
