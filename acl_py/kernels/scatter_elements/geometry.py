"""A ScatterElements as lines along the axis. An update stays on its own line."""

from typing import TypeAlias

from acl_py.kernels.common.addressing import Walk
from acl_py.kernels.common.axes import without_axis
from acl_py.kernels.common.indices import Indexing
from acl_py.kernels.core.job import Job
from acl_py.kernels.core.plan import Plan, Value
from acl_py.kernels.scatter.geometry import operands
from acl_py.kernels.scatter_elements.config import ScatterElementsConfig
from acl_py.strides import Region

ElementsJob: TypeAlias = Job[ScatterElementsConfig]


def picks(config: ScatterElementsConfig) -> tuple[Walk, Indexing]:
    """What `reset_picked` needs."""
    axis, indices, dst = config.axis % config.dst.rank, config.indices.region, config.dst.region
    strides = tuple(0 if each == axis else stride for each, stride in enumerate(dst.strides))
    walk = Walk.over(indices, Region(dst.start, indices.shape, strides))
    return walk, Indexing(config, (dst.shape[axis],), (dst.strides[axis],))


class Lines:
    """A job as `count` lines, each with `length` updates for `size` elements of dst.

    Attributes:
        walk: Visits the start of each line: offsets into updates, indices and dst.
        steps: Along a line, in updates and indices.
        across: Whether neighbouring lines lie closer in memory than neighbours in a line.
    """

    def __init__(self, job: ElementsJob) -> None:
        config = job.config
        axis = config.axis % config.dst.rank
        updates, indices, dst = regions = [info.region for info in config.operands.values()]
        starts = [without_axis(each, axis) for each in regions]
        walk = Walk.over(*starts)  # as far as updates reaches
        in_dst_order = sorted(walk.axes, key=lambda each: -abs(each.strides[-1]))
        self.walk = Walk(walk.starts, tuple(in_dst_order))
        self.count, self.length, self.size = self.walk.count, updates.shape[axis], dst.shape[axis]
        self.steps, self.dst_step = (
            (updates.strides[axis], indices.strides[axis]),
            dst.strides[axis],
        )
        self.across = self.count > 1 and abs(self.walk.axes[-1].strides[-1]) < abs(self.dst_step)
        self.itemsize = config.dst.dtype.itemsize

    def arguments(self, config: ScatterElementsConfig, plan: Plan) -> tuple[Value, ...]:
        """Those of LINES in along_axis.cl."""
        how = Indexing(config, (self.size,), (self.dst_step,))
        return *operands(plan), self.walk, self.count, how, *self.steps
