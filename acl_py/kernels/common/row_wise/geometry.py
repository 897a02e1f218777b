"""The host half of row_wise/stages.cl: what an operator does to its rows, and where they lie."""

import enum
from collections.abc import Collection, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from acl_py.dtypes import DType
from acl_py.kernels.common.addressing import Walk, broadcast_to
from acl_py.kernels.core.job import Macros
from acl_py.kernels.core.structs import Fields
from acl_py.strides import Region

By: TypeAlias = Literal["BY_SUM", "BY_PRODUCT", "BY_MAXIMUM"]

_VALUES = {"float32": "float", "float64": "double", "uint32": "uint", "uint64": "ulong"}


class RowStage(enum.IntEnum):
    WHOLE = 0
    CENTRE = 1
    TOTAL = 2
    WRITE = 3


class Stages(NamedTuple):
    """Which stages an operator has.

    Attributes:
        value: The dtype in which it computes.
        total_by: How the terms of a row are combined.
        centre_by: How its elements are combined before that, if they are.
        maps: Whether it writes each element, and not one for each row.
        given: The two operands that hold each row's centre and total, if they are not computed.
    """

    value: DType
    total_by: By = "BY_SUM"
    centre_by: By | None = None
    maps: bool = True
    given: tuple[str, ...] = ()

    @property
    def trees(self) -> list[RowStage]:
        """The stages that combine a row's elements."""
        return [] if self.given else [RowStage.CENTRE] * bool(self.centre_by) + [RowStage.TOTAL]

    def macros(self) -> Macros:
        return {
            "VALUE": _VALUES[self.value.name],
            "TOTAL_BY": self.total_by,
            "CENTRED": self.centre_by is not None,
            "CENTRE_BY": self.centre_by or 0,
            "MAPS": self.maps,
            "GIVEN": bool(self.given),
        }


class RowWalks(NamedTuple):
    """The walk to the first element of each row, and the walk from there along one."""

    rows: Walk
    along: Walk

    @classmethod
    def over(
        cls, regions: Sequence[Region], axes: Collection[int], *, any_order: bool = False
    ) -> "RowWalks":
        """For src, dst and perhaps a weight and a bias, all of one shape.

        With `any_order`, the elements of a row may be taken in their order in memory.
        """

        def walk(inside: bool, any_order: bool) -> Walk:
            kept = [a for a in range(len(regions[0].shape)) if (a in axes) == inside]

            def pick(items: tuple[int, ...]) -> tuple[int, ...]:
                return tuple(items[axis] for axis in kept)

            parts = (
                Region(0 if inside else start, pick(shape), pick(strides))
                for start, shape, strides, _ in regions
            )
            return Walk.over(*parts, any_order=any_order)

        return cls(walk(False, True), walk(True, any_order))

    @property
    def side_by_side(self) -> int:
        """How many rows lie closer together in src than the elements of one do."""
        across, along = self.rows.axes[-1], self.along.axes[-1]
        closer = along.size == 1 or 0 < abs(across.strides[0]) < abs(along.strides[0])
        return across.size if closer else 1

    def struct(self, has: Sequence[bool], given: Sequence[Region]) -> Fields:
        """The `Layout`, with whether it `has` a weight and a bias."""
        places = [n for each in given for n in (each.start, sum(each.strides))] or [0] * 4
        return Fields(self.rows, self.along, self.rows.count, self.along.count, *has, *places)


def computed_in(dtype: DType) -> DType:
    """The dtype in which a float is computed with."""
    return np.dtype(np.float64 if dtype == np.float64 else np.float32)


def affine_regions(config: Any, *, by_channel: bool) -> list[Region]:
    """src, dst, weight and bias, in src's shape. One that is absent stays at offset 0.

    With `by_channel`, the last two are vectors along axis 1.
    """
    regions, inner = [config.src.region, config.dst.region], (config.src.rank - 2) * by_channel
    for info in (config.weight, config.bias):
        start, shape, strides, _ = Region(0, (), ()) if info is None else info.region
        lined_up = Region(start, shape + (1,) * inner, strides + (0,) * inner)
        regions.append(broadcast_to(lined_up, config.src.shape))
    return regions
