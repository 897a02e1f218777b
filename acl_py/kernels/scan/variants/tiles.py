"""A scan along an inner axis, for GPUs. No work-group waits for another."""

import math
from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.core.job import GROUP
from acl_py.kernels.core.plan import MAX_ITEMS, Plan, Value
from acl_py.kernels.core.variant import FULL_GROUPS, Variant, needs_local_memory
from acl_py.kernels.scan.geometry import ScanJob, ScanRows, Writes, cost_of_three_passes, program

_TILES = program(Path(__file__).with_suffix(".cl"))
_ITEM_BYTES = 64  # what a work-item scans in its registers


def _plan(job: ScanJob, plan: Plan) -> None:
    rows = ScanRows(job)
    each = _ITEM_BYTES // rows.number_bytes
    team_bits = (min(rows.tiles(each), GROUP) - 1).bit_length()
    count, tiles = rows.walk.count, rows.tiles(each << team_bits)
    items = ceildiv(count * tiles, GROUP >> team_bits) * GROUP
    inner = Divisor(count if rows.across else tiles)

    def launch(scanning: tuple[Value, ...]) -> None:
        kernel = "tiles"
        if 1 << team_bits == GROUP and rows.steps == [1, 1] and items <= MAX_ITEMS:
            kernel = "dense_sums" if scanning[-1] == Writes.SUMS else "dense_scan"
        plan.launch(_TILES, kernel, items, *scanning, inner, team_bits, group=GROUP)

    rows.scan(plan, _TILES, each << team_bits, launch)


def _cost(job: ScanJob) -> float:
    rows = ScanRows(job)
    is_short = rows.length * rows.number_bytes <= _ITEM_BYTES
    return math.inf if rows.across or is_short else cost_of_three_passes(job)


TILES = Variant(
    name="tiles",
    summary="A work-group scans a tile of a long row, or several short rows, in local memory.",
    programs=(_TILES,),
    rules=(FULL_GROUPS, needs_local_memory(24)),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
