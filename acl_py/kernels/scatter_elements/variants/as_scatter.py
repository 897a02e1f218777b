"""A ScatterElements as the Scatter that does the same, so that Scatter's variants can run it."""

from pathlib import Path
from typing import Any

import attrs

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor, Walk
from acl_py.kernels.common.indices import Indexing
from acl_py.kernels.core.job import Job, Program, needs_wide
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.structs import Fields
from acl_py.kernels.core.variant import Variant, job
from acl_py.kernels.scatter.config import ScatterConfig, updates
from acl_py.kernels.scatter.geometry import SINGLE_ELEMENTS
from acl_py.kernels.scatter.variants.winner import FEW_INDICES
from acl_py.kernels.scatter_elements.geometry import ElementsJob
from acl_py.runtime.commands import Buffer
from acl_py.strides import Region, lay_out
from acl_py.tensor_info import MAX_RANK, TensorInfo
from acl_py.validate import function

_EXPAND = Program(Path(__file__).with_suffix(".cl"))
_BATCH = 4  # as in indices.cl


class _Redirected(Plan):
    """Writes into another plan for another job, some of whose operands are in scratch memory."""

    def __init__(self, plan: Plan, job: Job[Any], buffers: dict[str, Buffer]) -> None:
        vars(self).update(vars(plan), _job=job)
        self._buffers = buffers

    def operand(self, name: str) -> Buffer:
        return self._buffers.get(name) or super().operand(name)


def _as_info(walk: Walk, dtype: Any) -> TensorInfo:
    """The first operand of a walk."""
    sizes, strides = zip(*((axis.size, axis.strides[0]) for axis in walk.axes), strict=True)
    return TensorInfo(sizes, dtype, strides=strides, offset=walk.starts[0])


class _AsScatter:
    """A job with updates, as a Scatter.

    Indices that vary only along the axis are a Scatter's already, each with a block. Any others
    are first expanded to a component for each axis of dst.

    Attributes:
        job: The Scatter.
        extra_seconds: An estimate for expanding them.
    """

    def __init__(self, job: ElementsJob) -> None:
        config = job.config
        axis, indices = config.axis % config.dst.rank, config.indices.region
        others = [each for each in range(config.dst.rank) if each != axis]
        reach = [slice(None if each == axis else n) for each, n in enumerate(indices.shape)]
        dst = config.dst.view(tuple(reach))
        self._expands = any(indices.strides[a] and indices.shape[a] > 1 for a in others)
        if self._expands:
            scatter = self._expand(job, axis, dst.region)
        else:
            column = config.indices.transpose([axis, *others]).view((..., *[0] * len(others), None))
            scatter = ScatterConfig(
                config.updates.transpose([axis, *others]),
                column,
                dst.transpose([axis, *others]),
                bounds=config.bounds,
                wrap_negative=config.wrap_negative,
            )
        scatter = scatter.replace(
            reduction=config.reduction, ordered=config.ordered, include_self=config.include_self
        )
        wide = job.wide or needs_wide(scatter)
        if self._expands and wide:  # they are written as `idx`
            scatter = scatter.replace(indices=scatter.indices.replace(dtype="int64"))
        self.job = Job(scatter, job.device, wide, job.group, job.alignment)
        moved = config.indices.size * config.indices.dtype.itemsize + scatter.indices.nbytes
        self.extra_seconds = job.seconds(nbytes=moved) if self._expands else 0

    def _expand(self, job: ElementsJob, axis: int, dst: Region) -> ScatterConfig:
        config, rank = job.config, len(dst.shape)
        # Places are numbered in dst's memory order, so that a dense dst needs one component.
        layout = sorted(range(rank), key=lambda each: -abs(dst.strides[each]))
        numbering = list(lay_out(dst.shape, ((0, 0),) * rank, layout))
        self._how = Indexing(config, (dst.shape[axis],), (numbering[axis],))
        numbering[axis] = 0
        places = Region(0, config.indices.sizes, tuple(numbering))
        # Only the order along the axis shows in the result.
        self._walk = Walk.over(config.updates.region, config.indices.region, places, any_order=True)
        updates = _as_info(self._walk, config.dst.dtype)
        self._copies = updates.rank == MAX_RANK  # the components would need a ninth axis
        if self._copies:
            updates = TensorInfo((updates.size,), updates.dtype)
        merged = _as_info(Walk.over(dst, any_order=True), config.dst.dtype)
        return ScatterConfig(updates, TensorInfo((*updates.shape, merged.rank), "int32"), merged)

    def prepare(self, plan: Plan) -> Plan:
        """Write down what comes first, and give the plan on which the Scatter is to follow."""
        scatter, buffers = self.job.config, dict[str, Buffer]()
        if not self._expands:
            return _Redirected(plan, self.job, buffers)
        given = plan.operand("updates"), plan.operand("indices")
        whole = buffers["indices"] = plan.scratch(scatter.indices.nbytes)
        dense = plan.scratch(scatter.updates.nbytes if self._copies else 0)
        if self._copies:
            buffers["updates"] = dense
        sizes = (*scatter.dst.sizes, *[1] * MAX_RANK)[:MAX_RANK]
        components = Fields(scatter.dst.rank, *map(Divisor, sizes))
        count, copied = self._walk.count, self._copies * scatter.dst.dtype.itemsize
        arguments = (*given, whole, dense, self._walk, count, self._how, components, copied)
        redirected = _Redirected(plan, self.job, buffers)
        redirected.launch(_EXPAND, "expand_indices", ceildiv(count, _BATCH), *arguments)
        return redirected


def _has_updates(job: ElementsJob) -> bool:
    return job.config.updates.size > 0


@function
def _single_elements(job: ElementsJob) -> bool:
    if not _has_updates(job):
        return True
    scatter = _AsScatter(job).job.config
    return bool(scatter.updates.size * scatter.indices.sizes[-1] == scatter.indices.size)


# Scatter's rules about the shape of its indices, restated. All its others hold as they are.
_RESTATED = {
    SINGLE_ELEMENTS: attrs.evolve(SINGLE_ELEMENTS, condition=_single_elements(job)),
    FEW_INDICES: attrs.evolve(FEW_INDICES, condition=updates.size < 2**32),
}


def through_scatter(variant: Variant) -> Variant:
    """One of Scatter's variants, for ScatterElements."""

    def plan(job: ElementsJob, plan: Plan) -> None:
        if _has_updates(job):
            scatter = _AsScatter(job)
            variant.plan(scatter.job, scatter.prepare(plan))

    def cost(job: ElementsJob) -> float:
        if not _has_updates(job):
            return float("inf")
        scatter = _AsScatter(job)
        return scatter.extra_seconds + variant.cost(scatter.job)

    return attrs.evolve(
        variant,
        programs=(_EXPAND, *variant.programs),
        rules=tuple(_RESTATED.get(rule, rule) for rule in variant.rules),
        plan=plan,
        cost=cost,
    )
