"""Calls of Pad, for the fuzzer and the explorer."""

import typing

from acl_py.kernels.core.cases import Cases, Draw
from acl_py.kernels.pad.config import Mode, PadConfig
from acl_py.tensor_info import TensorInfo


def _axis(draw: Draw, total: int, mode: str) -> tuple[int, int, int]:
    """A size of src, and the two widths that make `total` of it."""
    if draw.choice((True, False, False)):
        return total, 0, 0
    room, added = total if mode == "constant" else max(total - 1, 0), []
    for _ in range(2):
        added.append(draw.integer(0, draw.choice((min(room, 3), room))))
        room -= added[-1]
    before, after = (width or -draw.choice((0, 0, 1, 2)) for width in added)
    return total - before - after, before, after


def _build(draw: Draw) -> PadConfig:
    dtype, mode = draw.dtype(), draw.choice(typing.get_args(Mode))
    axes = [_axis(draw, total, mode) for total in draw.shape(edges=(2**14,))]  # a CPU's task
    shape, before, after = (tuple(axis[at] for axis in axes) for at in range(3))
    value = draw.choice((None, TensorInfo((), dtype)))
    return PadConfig(TensorInfo(shape, dtype), value, before=before, after=after, mode=mode)


_EXAMPLE = PadConfig(
    TensorInfo((4, 6), "float32"), TensorInfo((), "float32"), before=(0, 1), after=(1, 2)
)
CASES = Cases(example=_EXAMPLE, build=_build, keeps_nan_bits=lambda config: True)
