"""What operators that take indices share: the host half of indices.cl, and bounds="raise"."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias

import attrs
import numpy as np
from numpy.typing import NDArray

from acl_py.dtypes import NUMBERS
from acl_py.kernels.common.addressing import Walk, part
from acl_py.kernels.core.job import Job, Program
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import Guard
from acl_py.tensor_info import MAX_RANK

Bounds: TypeAlias = Literal["skip", "clip", "raise"]

_FIND_STRAYS = Program(Path(__file__).with_name("find_strays.cl"))


@attrs.frozen
class Indexing:
    """How the `indices` of `config` pick along axes of these sizes and strides.

    With several axes, the last axis of `indices` holds one component for each.
    """

    config: Any  # any Config with `indices`, `bounds` and `wrap_negative`
    sizes: tuple[int, ...]
    strides: tuple[int, ...]

    def words(self, wide: bool) -> list[int]:
        config, count = self.config, len(self.sizes)
        step = config.indices.strides[-1] if count > 1 else 0
        unused = [0] * (MAX_RANK - count)
        policy = [
            NUMBERS.index(config.indices.dtype),
            config.bounds == "clip",
            config.wrap_negative,
        ]
        return [*policy, count, step, *self.sizes, *unused, *self.strides, *unused]


def bounds_guard(axis_sizes: Callable[[Any], tuple[int, ...]]) -> Guard:
    """The guard of an operator whose indices pick along axes of `axis_sizes(config)`."""

    def plan(job: Job[Any], plan: Plan) -> None:
        sizes, region = axis_sizes(job.config), job.config.indices.region
        walk = Walk.over(part(region, slice(-1)) if len(sizes) > 1 else region, any_order=True)
        # A broadcast axis repeats what is checked already.
        axes = tuple(a if a.strides[0] else a._replace(size=min(a.size, 1)) for a in walk.axes)
        walk = Walk(walk.starts, axes)
        if walk.count:
            how = Indexing(job.config, sizes, (0,) * len(sizes))
            arguments = (
                plan.scratch(4, zeroed=True),
                plan.operand("indices"),
                walk,
                walk.count,
                how,
            )
            plan.spread(_FIND_STRAYS, "find_strays", walk.count, *arguments)

    def error(config: Any, read: Mapping[str, Callable[[], NDArray[Any]]]) -> IndexError:
        return _first_stray(read["indices"](), axis_sizes(config), config.wrap_negative)

    return Guard(lambda config: config.bounds == "raise", (_FIND_STRAYS,), plan, error)


def _first_stray(indices: NDArray[Any], sizes: tuple[int, ...], wrap: bool) -> IndexError:
    with np.errstate(invalid="ignore"):
        whole = np.trunc(indices.astype(np.float64)) if indices.dtype.kind == "f" else indices
        limits = np.array(sizes if len(sizes) > 1 else sizes[0])
        inside = (whole >= (-limits if wrap else 0)) & (whole < limits)
    position = tuple(map(int, np.unravel_index(np.argmin(inside), indices.shape)))
    size = sizes[position[-1] if len(sizes) > 1 else 0]
    return IndexError(
        f"indices[{', '.join(map(str, position)) or '()'}] is {indices[position]}, outside an axis "
        f"of size {size}; bounds='skip' or 'clip' would allow it"
    )
