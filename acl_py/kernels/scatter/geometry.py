"""A scatter as all of its variants see it: `count` blocks, each sent to one of `slots` places."""

import math
from typing import TypeAlias

import attrs

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor, Walk, part
from acl_py.kernels.common.indices import Indexing
from acl_py.kernels.core.job import Job, Macros, element
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.scatter.config import ScatterConfig, block, reduction
from acl_py.runtime.commands import Buffer
from acl_py.strides import lay_out
from acl_py.validate import Rule, product

ScatterJob: TypeAlias = Job[ScatterConfig]

# For cost estimates. A scattered access moves a whole line, whatever it asked for.
LINE_BYTES = 64
GPU_LATENCY = 1e-6
CPU_INDEX_SECONDS = 1.5e-9

SINGLE_ELEMENTS = Rule(
    "scatter.variant.points",
    product(block) == 1,
    why="each index must pick a single element",
)

NO_MEAN = Rule(
    "scatter.variant.no-mean",
    reduction != "mean",
    why="it applies one update at a time, and a mean needs all of an element's together",
)

_ON_BOOL = {"add": "max", "mul": "min"}


def reduction_of(config: ScatterConfig) -> str:
    """The reduction that the kernels apply. On bools, or is max and and is min."""
    on_bool = _ON_BOOL if config.dst.dtype.kind == "b" else {}
    return on_bool.get(config.reduction, config.reduction)


def ignores_order(job: ScatterJob) -> bool:
    """Whether partial results may be combined, with the very same bits."""
    reduction = reduction_of(job.config)
    return reduction in ("min", "max") or (
        reduction not in ("update", "mean") and job.config.dst.dtype.kind != "f"
    )


def chance_of_a_hot_slot(job: ScatterJob) -> float:
    """How much a cost should count the time for all-equal indices, which `hot_slot` saves."""
    config = job.config
    is_sum = config.dst.dtype == "float32" and config.reduction in ("add", "sub")
    return 0.005 if is_sum and not config.ordered else 0


def reduce_macros(job: ScatterJob) -> Macros:
    """The macros of reduce.cl. Dtypes that compute the same bits share a program."""
    dtype, reduction = job.config.dst.dtype, reduction_of(job.config)
    wraps = dtype.kind != "f" and reduction in ("add", "sub", "mul")
    macros = element(dtype, bits_only=wraps or reduction == "update")
    if reduction == "mean":
        macros["INCLUDE_SELF"] = job.config.include_self
    return {**macros, "REDUCTION": reduction.upper()}


def operands(plan: Plan) -> tuple[Buffer, Buffer, Buffer]:
    return plan.operand("updates"), plan.operand("indices"), plan.operand("dst")


class ScatterGeometry:
    """The walks and counts of a job.

    Attributes:
        batch: Visits each index in order: offsets into indices and updates.
        block: Visits a block: offsets into dst and updates, from the block's start.
        places: Visits the slots in row-major order: offsets into dst.
        to_dst: Turns an index into an offset from `dst_start`.
        to_slot: Turns an index into the number of its slot.
    """

    def __init__(self, job: ScatterJob) -> None:
        config = job.config
        updates, indices, dst = config.updates.region, config.indices.region, config.dst.region
        k, batch_rank = indices.shape[-1], len(indices.shape) - 1
        indexed = part(dst, slice(k))
        self.batch = Walk.over(part(indices, slice(-1)), part(updates, slice(batch_rank)))
        self.block = Walk.over(
            part(dst, slice(k, None), start=0),
            part(updates, slice(batch_rank, None), start=0),
            any_order=True,
        )
        self.places = Walk.over(indexed, indexed)  # twice, as these programs walk two operands
        self.dst_start = dst.start
        self.to_dst = Indexing(config, indexed.shape, indexed.strides)
        numbering = lay_out(indexed.shape, ((0, 0),) * k, range(k))
        self.to_slot = Indexing(config, indexed.shape, numbering)
        self.count, self.width = self.batch.count, self.block.count
        self.slots = math.prod(indexed.shape)
        self.elements = self.count * self.width
        self.itemsize = config.dst.dtype.itemsize
        self._aligned = job.aligned("updates", "dst")

    def scattered_bytes(self, blocks: int) -> int:
        """The memory traffic of touching so many blocks in no particular order."""
        return blocks * max(self.width * self.itemsize, LINE_BYTES)

    def packs(self) -> "Packs":
        """How work-items share a block, 16 bytes each."""
        rows, (length, strides) = self.block.rows()
        lanes = 16 // self.itemsize
        update_starts = Walk(
            self.batch.starts[1:],
            tuple(axis._replace(strides=axis.strides[1:]) for axis in self.batch.axes),
        )
        whole = (
            self._aligned
            and strides == (1, 1)
            and length % lanes == 0
            and all(walk.multiple_of(lanes) for walk in (rows, self.places, update_starts))
        )
        return Packs(rows, length, strides, ceildiv(length, lanes), lanes if whole else 1)


@attrs.frozen
class Packs:
    """The struct of packs.cl. `vector` is above 1 if each pack is one aligned load."""

    rows: Walk
    length: int
    strides: tuple[int, ...]
    per_row: int
    vector: int

    @property
    def per_block(self) -> int:
        return self.per_row * self.rows.count

    @property
    def one_aligned_row(self) -> bool:
        """Whether a block is a single run of whole packs."""
        return self.vector > 1 and self.rows.count == 1

    def words(self, wide: bool) -> list[int]:
        divisors = (*Divisor(self.per_block).words(wide), *Divisor(self.per_row).words(wide))
        return [*divisors, *self.rows.words(wide), self.length, *self.strides, self.vector > 1]
