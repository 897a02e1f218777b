"""The host half of place.cl: a job as planes of three spatial axes."""

import math
from pathlib import Path
from typing import Any, TypeAlias

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Axis, Divisor, Walk, part
from acl_py.kernels.common.sliding import Slide, slides
from acl_py.kernels.common.strided import width
from acl_py.kernels.core.job import Job, Macros, Program, element
from acl_py.kernels.core.plan import Plan, Value
from acl_py.kernels.core.structs import Fields
from acl_py.kernels.pooling.config import PoolingPositionsConfig
from acl_py.kernels.pooling.numbering import numbering
from acl_py.strides import Region

PoolingJob: TypeAlias = Job[Any]

_STILL = Slide(size=1, window=1, stride=1, dilation=1, pad_before=0, pad_after=0)


def program(path: Path, *, vectors: bool) -> Program:
    def macros(job: PoolingJob) -> Macros:
        mode = job.config.attributes.get("mode", "positions").upper()
        lanes = width(job) if vectors else 1
        return {**element(job.config.src.dtype), "MODE": mode, "WIDTH": lanes}

    return Program(path, macros)


class PooledPlanes:
    """An `Axis` has the strides of dst, src, the positions and their numbering, in that order.

    Attributes:
        batch, channels: The first two axes. They are merged into `channels` where they can be.
        spatial: Three axes, with the sizes of dst.
        slides: How the window moves along those.
    """

    def __init__(self, job: PoolingJob) -> None:
        config = self._config = job.config
        self._outputs = config.schema().outputs
        dst, src = config.schema().first_output(config).region, config.src.region
        others = [Region(0, dst.shape, (0,) * len(dst.shape))] * 2
        if isinstance(config, PoolingPositionsConfig):
            others = [config.positions.region, numbering(config)]
        regions = dst, src, *others
        planes, one = Walk.over(*(part(each, slice(2)) for each in regions)), Axis(1, (0,) * 4)
        strides = zip(*(each.strides[2:] for each in regions), strict=True)
        self.starts = planes.starts
        self.batch, self.channels = (one, *planes.axes)[-2:]
        self.spatial = (one, one, *map(Axis, dst.shape[2:], strides))[-3:]
        self.slides = (_STILL, _STILL, *slides(config, src.shape[2:], config.kernel_size))[-3:]

    @property
    def channels_last(self) -> bool:
        """Whether neighbours in src are rather channels than elements of a plane."""
        pairs = zip(self.spatial, self.slides, strict=True)
        steps = [abs(axis.strides[1]) for axis, slide in pairs if slide.size > 1]
        return abs(self.channels.strides[1]) < min(steps, default=math.inf)

    def runs(self, lanes: int) -> tuple[int, Fields]:
        """How many runs of channels there are at all places, and the arguments of `channels`."""
        runs, places = ceildiv(self.channels.size, lanes), math.prod(a.size for a in self.spatial)
        inner, outer = (runs, 1) if self.channels_last else (1, runs)
        count = self.batch.size * runs * places
        return count, Fields(count, Divisor(inner), Divisor(outer))

    def arguments(self, plan: Plan) -> tuple[Value, ...]:
        """What POOLING stands for."""
        counts_padding = self._config.attributes.get("count_include_pad", False)
        sides = [
            Fields(
                Divisor(axis.size),
                Divisor(slide.dilation),
                *axis.strides,
                *(slide.size, slide.window, slide.stride, slide.pad_before),
                *((slide.pad_before, slide.pad_after) if counts_padding else (0, 0)),
            )
            for axis, slide in zip(self.spatial, self.slides, strict=True)
        ]
        planes = Fields(*self.starts, *self.batch.strides, self.channels, *sides)
        outputs = self._outputs
        return plan.operand(outputs[0]), plan.operand("src"), plan.operand(outputs[-1]), planes

    def seconds(self, job: PoolingJob, lanes: float) -> float:
        """An estimate, if so many of a vector's lanes do the work of one."""
        taps = math.prod(min(slide.window, slide.size) for slide in self.slides)
        places = job.config.schema().first_output(job.config).size
        return job.seconds(nbytes=places * (taps + 4) * 8 / lanes)
