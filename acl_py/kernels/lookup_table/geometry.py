"""How a lookup lies in memory. Walks are over dst, indices and the start of each table in src."""

from typing import Any

from acl_py.kernels.common.addressing import Axis, Walk, broadcast_to, part
from acl_py.kernels.core.job import Job, element
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.lookup_table.config import table_axes
from acl_py.strides import Region

DST, INDICES, SRC = range(3)
SECTOR = 32  # bytes that a GPU moves for any access


def src_bits(job: Job[Any]) -> dict[str, int | str]:
    return element(job.config.src.dtype, bits_only=True)


def operands(plan: Plan) -> tuple[Any, ...]:
    return tuple(map(plan.operand, ("src", "indices", "dst")))


def streamed_bytes(job: Job[Any]) -> int:
    """The bytes of indices and dst."""
    config = job.config
    return int(config.dst.size * (config.dst.dtype.itemsize + config.indices.dtype.itemsize))


class LookupGeometry:
    """One job's axes.

    Attributes:
        elements: Visits each element of dst.
        tables: Visits the first element of dst that each table gives.
        picks: The axis of dst along which the table stays the same.
        table: Visits a table's positions, from its start.
        step: The stride of a table, if it has just one.
    """

    def __init__(self, job: Job[Any]) -> None:
        config = job.config
        src, shape, picked = config.src.region, config.dst.sizes, table_axes(config)

        def without_table(region: Region) -> Region:
            sizes = (1 if axis in picked else size for axis, size in enumerate(region.shape))
            return region._replace(shape=tuple(sizes))

        inputs = config.indices.region, without_table(src)
        regions = config.dst.region, *(broadcast_to(region, shape) for region in inputs)
        self.elements = Walk.over(*regions, any_order=True)
        self.tables = Walk.over(*map(without_table, regions), any_order=True)
        self.picks = Axis(shape[picked[-1]], tuple(each.strides[picked[-1]] for each in regions))
        self.table = Walk.over(*[part(src, slice(picked[0], picked[-1] + 1), start=0)] * 3)
        self.step = self.table.axes[-1].strides[SRC]
        self.itemsize: int = config.src.dtype.itemsize
