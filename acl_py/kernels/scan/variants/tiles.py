"""A scan along an inner axis, for GPUs."""

import math
from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.core.job import GROUP
from acl_py.kernels.core.plan import MAX_ITEMS, Plan, Value
from acl_py.kernels.core.variant import FULL_GROUPS, Variant, job, needs_local_memory
from acl_py.kernels.scan.geometry import ScanJob, ScanRows, Writes, cost_of_three_passes, program
from acl_py.validate import Operand, Rule, function

_TILES, _ONE_PASS = (program(Path(__file__).with_suffix(".cl"), ONE_PASS=n) for n in (0, 1))
_ITEM_BYTES = 64  # what a work-item scans in its registers
_TILE = GROUP * 32  # in one pass, where larger tiles wait less often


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


def _plan_one_pass(job: ScanJob, plan: Plan) -> None:
    rows = ScanRows(job)
    tiles = rows.tiles(_TILE)

    def launch(scanning: tuple[Value, ...]) -> None:
        items = rows.walk.count * tiles * GROUP
        plan.launch(_ONE_PASS, "one_pass", items, *scanning, Divisor(tiles), group=GROUP)

    rows.scan(plan, _ONE_PASS, _TILE, launch, waits=True)


@function
def _is_dense(job: ScanJob) -> bool:
    rows = ScanRows(job)
    fits = rows.walk.count * rows.tiles(_TILE) * GROUP <= MAX_ITEMS
    return rows.steps == [1, 1] and not rows.across and fits


@function
def _may_wait(job: ScanJob) -> bool:
    """OpenCL does not promise that a work-group goes on while another waits for it."""
    return bool(job.device.ptx) or job.device.simulator or not job.gpu


def _one_pass_cost(job: ScanJob) -> float:
    nbytes = 2.4 * job.config.src.size * job.config.src.dtype.itemsize
    return job.seconds(nbytes=nbytes, launches=2) if ScanRows(job).length > _TILE else math.inf


ONE_PASS = Variant(
    name="one_pass",
    summary="As tiles, but each waits for the sums of those before it, so src is read once.",
    programs=(_ONE_PASS,),
    rules=(
        FULL_GROUPS,
        needs_local_memory(36),
        Rule("scan.waits", _may_wait(job), why="it needs a CPU or NVIDIA's GPU", basis="limit"),
        Rule(
            "scan.dense", _is_dense(job), why="it needs dense rows, going forwards", basis="limit"
        ),
        Rule(
            "scan.floats",
            Operand("src").dtype.isin(("float16", "float32")),
            why="a NaN's bits stand for a sum that is not there yet, in one 32-bit word",
            basis="limit",
        ),
    ),
    plan=_plan_one_pass,
    cost=_one_pass_cost,
    suits="gpu",
)

TILES = Variant(
    name="tiles",
    summary="A work-group scans a tile of a long row, or several short rows, in local memory.",
    programs=(_TILES,),
    rules=(FULL_GROUPS, needs_local_memory(24)),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
