"""How a lookup lies in memory. Walks are over dst, indices and the start of each table in src."""

from typing import Any

import attrs

from acl_py.kernels.addressing import Axis, Divisor, Walk, broadcast_to, part
from acl_py.kernels.job import Job
from acl_py.kernels.lookup.config import table_axes
from acl_py.strides import Region

DST, INDICES, SRC = range(3)


class Geometry:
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


@attrs.frozen
class Tiling:
    """The host half of tiles.cl's struct. A tile holds `tile_tables` neighbours along `cut`."""

    shape: Geometry
    outer: Walk
    cut: Axis
    across: bool
    tile_tables: int
    vector: int

    @property
    def tiles(self) -> int:
        return -(-self.cut.size // self.tile_tables)

    @property
    def groups(self) -> int:
        return self.outer.count * self.tiles

    @property
    def nbytes(self) -> int:
        return self.tile_tables * self.shape.table.count * self.shape.itemsize

    def words(self, wide: bool) -> list[int]:
        shape, tables = self.shape, self.tile_tables
        widths = (tables, tables) if self.across else (shape.table.count, shape.picks.size)
        return [
            self.across,
            *Divisor(self.tiles).words(wide),
            self.cut.size,
            tables,
            *(tables * stride for stride in self.cut.strides),
            *((*shape.picks.strides[:SRC], shape.step) if self.across else self.cut.strides),
            *(word for width in widths for word in Divisor(width // self.vector).words(wide)),
            shape.picks.size,
        ]
