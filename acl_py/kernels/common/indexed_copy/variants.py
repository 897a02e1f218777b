"""The variants of an indexed copy."""

from pathlib import Path
from typing import Any

import attrs

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Axis, Divisor, Walk
from acl_py.kernels.common.indices import Indexing
from acl_py.kernels.core.job import Job, Program, element
from acl_py.kernels.core.plan import Plan, Value, tasks
from acl_py.kernels.core.variant import Variant, job
from acl_py.strides import Region
from acl_py.validate import Rule, function

_PACK_BYTES = 16
_FILE = Path(__file__).with_name("lanes.cl")
_ELEMENTS = Program(_FILE, lambda job: element(job.config.src.dtype, bits_only=True))
_RUNS = Program(_FILE.with_name("runs.cl"), _ELEMENTS.macros)
_PACKS = Program(_FILE, lambda job: {"SIZE": _PACK_BYTES})


def followed_axes(config: Any) -> dict[str, list[int | None]]:
    """For each axis of each input, the axis of dst that runs through it, or None."""
    indexed, picks = config.indexed_axes, config.index_axes
    components = [None] * (config.indices.rank - len(picks))
    return {
        "src": [*range(indexed.start), *[None] * len(indexed), *range(picks.stop, config.dst.rank)],
        "indices": [*picks, *components],
    }


@attrs.frozen
class _Gathering:
    """A walk over dst, src and indices, and what an index adds to the offset in src."""

    walk: Walk
    how: Indexing

    @classmethod
    def of(cls, config: Any) -> "_Gathering":
        regions = [dst := config.dst.region]
        for name, axes in followed_axes(config).items():
            region = getattr(config, name).region
            strides = dict(zip(axes, region.strides, strict=True))
            spread = tuple(strides.get(axis, 0) for axis in range(config.dst.rank))
            regions.append(Region(region.start, dst.shape, spread))
        src, indexed = config.src.region, slice(config.indexed_axes.start, config.indexed_axes.stop)
        how = Indexing(config, src.shape[indexed], src.strides[indexed])
        return cls(Walk.over(*regions, any_order=True), how)

    def in_packs(self, lanes: int) -> "_Gathering | None":
        """The same, counted in packs of `lanes` elements, if rows are made of aligned packs."""
        rows, row = self.walk.rows()
        offsets = [rows.starts, *(axis.strides for axis in rows.axes)]
        multiples = [row.size, *self.how.strides, *(n for each in offsets for n in each[:2])]
        if row.strides != (1, 1, 0) or any(n % lanes for n in multiples):
            return None
        starts, *strides = ((dst // lanes, src // lanes, at) for dst, src, at in offsets)
        axes = [Axis(axis.size, each) for axis, each in zip(rows.axes, strides, strict=True)]
        how = attrs.evolve(self.how, strides=tuple(n // lanes for n in self.how.strides))
        return _Gathering(Walk(starts, (*axes, row._replace(size=row.size // lanes))), how)

    def arguments(self, plan: Plan) -> tuple[Value, ...]:
        rows, row = self.walk.rows()
        operands = map(plan.operand, ("src", "indices", "dst"))
        return *operands, self.how, rows, row

    def launch_lanes(self, plan: Plan, program: Program, lanes: int) -> None:
        rows, row = self.walk.rows()
        per_row = ceildiv(row.size, lanes)
        items = rows.count * per_row
        plan.launch(program, "gather_lanes", items, *self.arguments(plan), Divisor(per_row), items)


def _lanes(job: Job[Any]) -> int:
    return int(_PACK_BYTES // job.config.src.dtype.itemsize)


def _packed(job: Job[Any]) -> _Gathering | None:
    return _Gathering.of(job.config).in_packs(_lanes(job)) if job.aligned("src", "dst") else None


@function
def _rows_are_whole_packs(job: Job[Any]) -> bool:
    return _packed(job) is not None


def _plan_packs(job: Job[Any], plan: Plan) -> None:
    gathering = _packed(job)
    assert gathering is not None
    plan.vector = _lanes(job)
    gathering.launch_lanes(plan, _PACKS, 1)


def _plan_runs(job: Job[Any], plan: Plan) -> None:
    gathering = _Gathering.of(job.config)
    count, length = gathering.walk.count, Divisor(gathering.walk.axes[-1].size)
    arguments = (*gathering.arguments(plan), length, count)
    plan.run_tasks(_RUNS, "gather_runs", tasks(job, count), *arguments)


def _plan_general(job: Job[Any], plan: Plan) -> None:
    _Gathering.of(job.config).launch_lanes(plan, _ELEMENTS, _lanes(job))


def _cost(job: Job[Any]) -> float:
    return job.seconds(nbytes=2 * job.config.dst.size * job.config.dst.dtype.itemsize)


VARIANTS = (
    Variant(
        name="packs",
        summary="Each work-item moves 16 bytes of a row in one load.",
        programs=(_PACKS,),
        rules=(
            Rule(
                "gather.variant.packs",
                _rows_are_whole_packs(job),
                why="each index must pick contiguous rows that begin and end on 16 bytes",
            ),
        ),
        plan=_plan_packs,
        cost=_cost,
        suits="gpu",
    ),
    Variant(
        name="runs",
        summary="Each core takes a run of dst, a row at a time.",
        programs=(_RUNS,),
        plan=_plan_runs,
        cost=_cost,
        suits="cpu",
    ),
    Variant(
        name="general",
        summary="Each work-item moves 16 bytes of a row, an element at a time.",
        programs=(_ELEMENTS,),
        plan=_plan_general,
    ),
)
