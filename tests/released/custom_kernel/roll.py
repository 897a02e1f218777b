"""`numpy.roll` along one axis, as a kernel that lives outside acl_py."""

from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from acl_py import TensorInfo
from acl_py.kernels import (
    Cases,
    Draw,
    Job,
    Kernel,
    Plan,
    Program,
    Variant,
    Walk,
    element,
    entry_points,
)
from acl_py.validate import Attribute, Config, Operand, OptionalInfo, Rule, function, inferred

# 1. What a call is, and when it means something.
src, dst, axis = Operand("src"), Operand("dst"), Attribute("axis")


@attrs.frozen
class RollConfig(Config):
    op = "roll"
    rules = (
        Rule("roll.axis-range", (axis >= 0) & (axis < src.rank), why="axis must be one of src's"),
        Rule("roll.dst-shape", dst.shape == src.shape, why="dst needs src's shape"),
        Rule("roll.dst-dtype", dst.dtype == src.dtype, why="dst needs src's dtype"),
    )
    inferred_dst = inferred(src.shape, src.dtype)

    src: TensorInfo
    dst: OptionalInfo = None
    shift: int = attrs.field(kw_only=True)
    axis: int = attrs.field(default=0, kw_only=True)


# 2. The right answer, in plain NumPy.
def reference(src: NDArray[Any], *, shift: int, axis: int = 0) -> NDArray[Any]:
    if type(shift) is not int or type(axis) is not int or not 0 <= axis < src.ndim:
        raise ValueError(f"cannot roll {src.ndim} axes by {shift!r} along axis {axis!r}")
    return np.roll(src, shift, axis)


# 3. The ways to run it.
PROGRAM = Program(
    Path(__file__).with_name("roll.cl"), lambda job: element(job.config.src.dtype, bits_only=True)
)


def plan_pieces(job: Job[RollConfig], plan: Plan) -> None:
    config, (src, dst) = job.config, job.config.operands.values()
    length = src.sizes[config.axis]
    shift, before = config.shift % length, (slice(None),) * config.axis
    cut = length - shift
    for to, source in ((slice(shift, None), slice(cut)), (slice(shift), slice(cut, None))):
        views = dst.view((*before, to)), src.view((*before, source))
        walk = Walk.over(*(view.region for view in views), any_order=True)
        buffers = plan.operand("src"), plan.operand("dst")
        plan.launch(PROGRAM, "piece", walk.count, *buffers, walk, walk.count)


def plan_rotation(job: Job[RollConfig], plan: Plan) -> None:
    src, dst = job.config.operands.values()
    shift = job.config.shift % src.sizes[0] * (src.size // src.sizes[0])
    buffers, starts = (
        (plan.operand("src"), plan.operand("dst")),
        (src.region.start, dst.region.start),
    )
    plan.launch(PROGRAM, "rotate_all", src.size, *buffers, *starts, shift, src.size)


@function
def contiguous(info: TensorInfo) -> bool:
    return info.strides == TensorInfo(info.shape, info.dtype).strides


VARIANTS = (
    Variant(
        name="rotation",
        summary="One launch rotates all the elements.",
        programs=(PROGRAM,),
        rules=(
            Rule("roll.variant.outermost", axis == 0, why="it rolls only the outermost axis"),
            Rule(
                "roll.variant.contiguous",
                contiguous(src) & contiguous(dst),
                why="it has no strides",
            ),
        ),
        plan=plan_rotation,
        cost=lambda job: job.seconds(nbytes=2 * job.config.dst.nbytes),
    ),
    Variant(
        name="general",
        summary="Each of the two pieces is a strided copy.",
        programs=(PROGRAM,),
        plan=plan_pieces,
    ),
)


# 4. How to make calls of it, for the fuzzer.
def build(draw: Draw) -> RollConfig:
    info = TensorInfo(draw.shape(min_rank=1), draw.dtype())
    return RollConfig(info, shift=draw.integer(-300, 300), axis=draw.integer(0, info.rank - 1))


class RollKernel(Kernel[RollConfig]):
    validate, configure = entry_points(RollConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = Cases(
        example=RollConfig(TensorInfo((4, 6), "float32"), shift=1),
        build=build,
        keeps_nan_bits=lambda config: True,
    )

    @staticmethod
    def uncut_axes(config: RollConfig) -> tuple[int, ...]:
        return (config.axis,)
