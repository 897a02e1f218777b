"""A scan of any strides. It also suits an outer axis on a GPU, and very short rows."""

from pathlib import Path

from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.core.plan import Plan, Value
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.scan.geometry import ScanJob, ScanRows, program

_GENERAL = program(Path(__file__).with_suffix(".cl"))
_TILE = 16  # as in general.cl


def _plan(job: ScanJob, plan: Plan) -> None:
    rows = ScanRows(job)
    count, tiles = rows.walk.count, rows.tiles(_TILE)
    inner = Divisor(count if rows.across else tiles)

    def launch(scanning: tuple[Value, ...]) -> None:
        plan.launch(_GENERAL, "general", count * tiles, *scanning, inner)

    rows.scan(plan, _GENERAL, _TILE, launch)


GENERAL = Variant(
    name="general",
    summary="A work-item scans 16 elements, and adds the sums of the blocks before them.",
    programs=(_GENERAL,),
    plan=_plan,
)
