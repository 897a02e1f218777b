"""The host half of prepare.cl and pass.cl: a job as passes over one or two axes each."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from acl_py.kernels.common.addressing import Axis, Walk
from acl_py.kernels.common.exact import one_nan, widened
from acl_py.kernels.common.strided import launch_shared
from acl_py.kernels.core.job import Job, Macros, Program, element
from acl_py.kernels.core.plan import Plan, Value
from acl_py.kernels.core.structs import Fields
from acl_py.kernels.resize.config import ResizeConfig
from acl_py.kernels.resize.sampling import Sampling, samplings
from acl_py.strides import Region, lay_out

ResizeJob: TypeAlias = Job[ResizeConfig]

_FUSED_TAPS = 4  # the most along each axis of a pass that has two
_LIMBS = 7  # of 32 bits each in a fixed-point coordinate, all but one after the point
_STILL = Sampling(-1, 1, range(1), Fraction(0), Fraction(0), 1, Fraction(1))


def program(path: Path, width: Callable[[ResizeJob], int] = lambda job: 1, **more: int) -> Program:
    def macros(job: ResizeJob) -> Macros:
        kind = element(job.config.src.dtype, bits_only=job.config.mode == "nearest")
        return {**kind, "FUSED_TAPS": _FUSED_TAPS, "WIDTH": width(job), **more}

    return Program(path, macros)


PREPARE = program(Path(__file__).with_name("prepare.cl"), LIMBS=_LIMBS)


class Pass(NamedTuple):
    """It resamples along `columns` and then along `rows`. Either may stand for no axis."""

    dst: Region
    src: Region
    columns: Sampling
    rows: Sampling

    def along(self, sampling: Sampling) -> Axis:
        """With the size in dst, and the strides of dst and src."""
        if sampling is _STILL:
            return Axis(1, (0, 0))
        at = sampling.axis
        return Axis(self.dst.shape[at], (self.dst.strides[at], self.src.strides[at]))

    def others(self) -> Walk:
        """The other axes, in the order in which they lie in dst."""
        resized = self.columns.axis, self.rows.axis
        shape = tuple(1 if at in resized else size for at, size in enumerate(self.dst.shape))
        regions = (Region(each.start, shape, each.strides) for each in (self.dst, self.src))
        return Walk.over(*regions, any_order=True)


def passes(job: ResizeJob) -> list[Pass]:
    """Those that write the part of dst that is not extrapolated, if there is one."""
    left, src = samplings(job.config), job.config.src.region
    cuts = {each.axis: slice(each.inside.start, each.inside.stop) for each in left}
    dst = job.config.dst.view(tuple(cuts.get(a, slice(None)) for a in range(len(src.shape)))).region
    order = tuple(sorted(range(len(dst.shape)), key=lambda axis: -abs(dst.strides[axis])))
    found = []
    for pair in _pairs(left) if 0 not in dst.shape else ():
        new = {each.axis: len(each.inside) for each in pair}
        shape = tuple(new.get(axis, size) for axis, size in enumerate(src.shape))
        between = Region(0, shape, lay_out(shape, ((0, 0),) * len(shape), order))
        found.append(Pass(between, src, *pair))
        src = between
    return [*found[:-1], *(last._replace(dst=dst) for last in found[-1:])]


def _pairs(axes: list[Sampling]) -> Iterator[tuple[Sampling, Sampling]]:
    first, second, *_ = *axes, _STILL, _STILL
    is_fused = max(first.taps, second.taps) <= _FUSED_TAPS and first.axis > second.axis
    yield first, second if is_fused else _STILL
    if rest := axes[1 + is_fused :]:
        yield from _pairs(rest)


def plan_passes(job: ResizeJob, plan: Plan, launch: Callable[..., None]) -> None:
    """Plan the whole job. `launch(job, plan, each_pass, *PASS)` puts down a pass's own launch."""
    config, steps = job.config, passes(job)
    with np.errstate(all="ignore"):
        filler = one_nan(np.array(config.extrapolation_value).astype(config.dst.dtype))
        number = (filler if config.mode == "nearest" else widened(filler)).dtype
    if not steps or steps[-1].dst.shape != config.dst.shape:
        walk = Walk.over(config.dst.region, config.dst.region, any_order=True)
        dst, bits = plan.operand("dst"), np.uint64(filler.view(f"u{filler.itemsize}"))
        launch_shared(job, plan, PREPARE, "fill", walk.count, dst, walk, walk.count, bits)
    src = plan.operand("src")
    for each in steps:
        is_last, nbytes = each is steps[-1], math.prod(each.dst.shape) * number.itemsize
        dst = plan.operand("dst") if is_last else plan.scratch(nbytes)
        columns, rows = (Fields(each.along(a), a.taps) for a in (each.columns, each.rows))
        sides = Fields(columns, rows, each is not steps[0], not is_last)
        launch(job, plan, each, dst, src, *_tables(job, plan, each), sides)
        src = dst


def _tables(job: ResizeJob, plan: Plan, each: Pass) -> tuple[Value, Value]:
    """The indices and the weights of a pass's taps, and the launch that writes them."""
    config, axes, filters = job.config, (each.columns, each.rows), []
    number = np.float64 if config.src.dtype == np.float64 else np.float32
    entries = sum(axis.taps * len(axis.inside) for axis in axes)
    indices = plan.scratch(4 * entries)
    weights = plan.scratch(number().itemsize * entries * (config.mode != "nearest"))
    for axis in axes:
        is_cubic = config.mode == "cubic" and axis is not _STILL
        line = *_fixed_point(axis.start), *_fixed_point(axis.step)
        counts = axis.size, len(axis.inside), axis.taps
        flags = is_cubic, config.exclude_outside, config.exclude_outside or axis.scale < 1
        filters.append(Fields(*line, *counts, *flags))
    with np.errstate(all="ignore"):
        values: list[Value] = [
            *(number(float(axis.scale)) for axis in axes),
            number(config.cubic_coeff_a),
        ]
    arguments: list[Value] = [indices, weights, *filters, *values * (config.mode != "nearest")]
    plan.launch(PREPARE, "tabulate", max(len(axis.inside) for axis in axes), *arguments)
    return indices, weights


def _fixed_point(value: Fraction) -> list[int]:
    """Rounded up, by so little that a coordinate has its exact floor and first 64 bits after it."""
    scaled = math.ceil(value * 2 ** (32 * (_LIMBS - 1)))
    return [scaled >> 32 * limb & 0xFFFFFFFF for limb in range(_LIMBS)]


def seconds(job: ResizeJob, nbytes_of_a_tap: float) -> float:
    """An estimate, where a tap takes as long as streaming so many bytes."""
    steps = passes(job)
    taps = sum(math.prod(each.dst.shape) * each.columns.taps * each.rows.taps for each in steps)
    return job.seconds(nbytes=taps * nbytes_of_a_tap, launches=2 * len(steps))
