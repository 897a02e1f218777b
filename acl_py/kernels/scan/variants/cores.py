"""A scan for CPUs, with vectors along the axis or across the rows."""

from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.core.plan import Plan, Value, tasks
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.scan.geometry import ScanJob, ScanRows, cost_of_three_passes, program

_CORES = program(Path(__file__).with_suffix(".cl"), wide=True)
_WIDTH, _TILE_VECTORS = 8, 8  # as in cores.cl
_FEWEST_ROWS = 4  # that are worth a vector across them
_FEWEST_STRIPS = 32  # for a task, so that it has long runs of memory to itself


def _plan(job: ScanJob, plan: Plan) -> None:
    rows, cores = ScanRows(job), tasks(job, job.config.src.size)
    run = rows.walk.axes[-1]
    rows.across = run.size >= _FEWEST_ROWS and (rows.across or rows.length <= _TILE_VECTORS)
    lanes, tile = (_WIDTH, _TILE_VECTORS) if rows.across else (1, _WIDTH * _TILE_VECTORS)
    per_run = ceildiv(run.size, lanes)
    least = _FEWEST_STRIPS if rows.across else 1
    shares = min(cores, ceildiv(rows.walk.count // run.size * per_run, least))
    parts = min(cores // shares, rows.tiles(tile))
    kernel, more = ("across", (run, per_run)) if rows.across else ("along", ())

    def launch(scanning: tuple[Value, ...]) -> None:
        plan.launch(_CORES, kernel, shares * parts, *scanning, parts, *more, group=1)

    rows.scan(plan, _CORES, tile, launch, whole_rows=parts == 1, lanes=lanes)


CORES = Variant(
    name="cores",
    summary="A core scans its rows in vectors, in one pass unless it shares them with another.",
    programs=(_CORES,),
    plan=_plan,
    cost=cost_of_three_passes,
    suits="cpu",
)
