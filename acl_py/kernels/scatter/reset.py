"""`include_self=False`: before any variant runs, the picked elements become the identity."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from acl_py.dtypes import DType
from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor, Walk
from acl_py.kernels.common.indices import Indexing
from acl_py.kernels.core.job import Job, Program, element
from acl_py.kernels.core.plan import Plan, Value
from acl_py.kernels.core.variant import Prelude
from acl_py.kernels.scatter.config import ScatterConfig
from acl_py.strides import Region

_PROGRAM = Program(
    Path(__file__).with_suffix(".cl"), lambda job: element(job.config.dst.dtype, bits_only=True)
)
_CPU_STRIP = 256  # updates for a work-item


def reset_picked(picks: Callable[[Any], tuple[Walk, Indexing]]) -> Prelude:
    """The prelude of a scatter. An update needs none, and a mean's tally leaves dst out itself.

    Args:
        picks: For a config, a walk that gives each update's offset in indices and its offset in dst
            but for the index, and how the index adds to that.
    """

    def applies(config: Any) -> bool:
        return not config.include_self and config.reduction not in ("update", "mean")

    def plan(job: Job[Any], plan: Plan) -> None:
        config, (walk, how) = job.config, picks(job.config)
        if not walk.count:
            return
        rows, row = walk.rows()
        strip = 1 if job.gpu else _CPU_STRIP
        per_row = ceildiv(row.size, strip)
        count, identity = rows.count * per_row, _identity(config.reduction, config.dst.dtype)
        buffers = plan.operand("indices"), plan.operand("dst")
        strips: tuple[Value, ...] = (row.size, *row.strides, strip, Divisor(per_row), count)
        plan.launch(_PROGRAM, "reset", count, *buffers, identity, how, rows, *strips)

    return Prelude(applies, (_PROGRAM,), plan)


def _identity(reduction: str, dtype: DType) -> np.uint64:
    """Its bits."""
    low, high = (-np.inf, np.inf) if dtype.kind == "f" else (0, 1)
    if dtype.kind in "iu":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    value = {"mul": 1, "min": high, "max": low}.get(reduction, 0)
    return np.uint64(np.array(value, dtype).view(f"u{dtype.itemsize}").item())


def _blocks(config: ScatterConfig) -> tuple[Walk, Indexing]:
    indices, dst, shape = config.indices.region, config.dst.region, config.updates.sizes
    *batch, k = indices.shape
    walk = Walk.over(
        Region(indices.start, shape, (*indices.strides[:-1], *[0] * len(dst.shape[k:]))),
        Region(dst.start, shape, (*[0] * len(batch), *dst.strides[k:])),
    )
    return walk, Indexing(config, dst.shape[:k], dst.strides[:k])


RESET_BLOCKS = reset_picked(_blocks)
