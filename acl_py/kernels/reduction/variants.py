"""Reduction as a row-wise operator."""

from pathlib import Path

import numpy as np

from acl_py.kernels.common.row_wise.geometry import RowWalks, Stages, computed_in
from acl_py.kernels.common.row_wise.variants import RowWise
from acl_py.kernels.core.job import Macros, element
from acl_py.kernels.reduction.config import ReductionConfig, reduced_axes
from acl_py.strides import Region


def source_axes(config: ReductionConfig) -> list[int | None]:
    """For each axis of src, that of dst which it becomes, or None if it is reduced."""
    gone = reduced_axes(config.axes, config.src.rank)
    left = [axis for axis in range(config.src.rank) if config.keepdims or axis not in gone]
    return [None if axis in gone else left.index(axis) for axis in range(config.src.rank)]


def _kind(config: ReductionConfig) -> str:
    if config.dst.dtype == bool:
        return "TRUTH"
    return {"mean": "MEAN", "min": "EXTREME", "max": "EXTREME"}.get(config.operation, "ARITHMETIC")


def _stages(config: ReductionConfig) -> Stages:
    kind, dtype = _kind(config), config.dst.dtype
    value = np.dtype(np.uint64 if kind == "MEAN" or dtype.itemsize == 8 else np.uint32)
    if kind in ("TRUTH", "EXTREME"):
        return Stages(value, "BY_MAXIMUM", maps=False)
    value = computed_in(dtype) if dtype.kind == "f" else value
    return Stages(value, "BY_PRODUCT" if config.operation == "product" else "BY_SUM", maps=False)


def _walks(config: ReductionConfig) -> RowWalks:
    src, dst = config.src.region, config.dst.region
    strides = tuple(0 if axis is None else dst.strides[axis] for axis in source_axes(config))
    regions = src, Region(dst.start, src.shape, strides)
    axes = reduced_axes(config.axes, config.src.rank)
    return RowWalks.over(regions, axes, any_order=_stages(config).value.kind != "f")


def _macros(config: ReductionConfig) -> Macros:
    kind, dtype = _kind(config), config.src.dtype
    promotes = kind == "ARITHMETIC" and config.dst.dtype != dtype
    ignores_sign = dtype.kind != "f" and kind in ("TRUTH", "ARITHMETIC") and not promotes
    return {
        **element(dtype, bits_only=ignores_sign),
        "OPERATION": kind,
        "LEAST": config.operation in ("min", "all"),
        "PROMOTE": promotes,
        "BOOLEAN": promotes and dtype.kind == "b",
    }


VARIANTS = RowWise(Path(__file__).with_name("reduction.cl"), _stages, _walks, _macros).variants()
