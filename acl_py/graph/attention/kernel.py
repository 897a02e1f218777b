"""`softmax(queries @ keys + mask) @ values`, which rounds wherever its parts would."""

import math
from pathlib import Path

import attrs
import numpy as np

from acl_py.integers import ceildiv
from acl_py.kernels import Divisor, Job, Kernel, Plan, Program, Variant, Walk, element, entry_points
from acl_py.kernels.common.addressing import broadcast_to, part
from acl_py.kernels.common.exact import DOT_BLOCK
from acl_py.kernels.core.job import GROUP, Macros
from acl_py.kernels.core.structs import Fields
from acl_py.strides import Region
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, DeviceInfo, OptionalInput

_TEAM, _KEYS, _RUN = 32, 128, 16  # see kernel.cl
_LOCAL_BYTES = 36 * 1024
# Of all rows, for each compute unit. More take longer on an H200 than three launches do.
_MOST_TILES = 96


@attrs.frozen
class AttentionConfig(Config):
    """Its operands are float32, and the device's rules have accepted each of its parts.

    The product of the scaled queries and keys is multiplied by `factor`, and then divided.
    """

    op, _is_listed = "attention", False

    queries: TensorInfo
    keys: TensorInfo
    values: TensorInfo
    mask: OptionalInput
    dst: TensorInfo
    query_factor: float = attrs.field(kw_only=True)
    key_factor: float = attrs.field(kw_only=True)
    factor: float = attrs.field(kw_only=True)
    divisor: float = attrs.field(kw_only=True)
    zeroes_nan: bool = attrs.field(kw_only=True)


def can_run(config: AttentionConfig, device: DeviceInfo) -> bool:
    depth, length = config.keys.sizes[-2:]
    has_room = device.max_group >= GROUP and device.local_memory >= _LOCAL_BYTES
    return has_room and 0 < depth <= DOT_BLOCK and 0 < length <= _TEAM * _RUN


def saves_time(config: AttentionConfig, device: DeviceInfo) -> bool:
    (*rows, width), (depth, length) = config.dst.sizes, config.keys.sizes[-2:]
    tiles = ceildiv(length, _KEYS) * (ceildiv(depth, _TEAM) + ceildiv(width, _TEAM))
    return math.prod(rows) * tiles <= _MOST_TILES * device.compute_units


def _macros(job: Job[AttentionConfig]) -> Macros:
    softmax = {"LOG": False, "ZEROES_NAN": job.config.zeroes_nan, "DOT_BLOCK": DOT_BLOCK}
    sizes = {"TEAM": _TEAM, "KEYS": _KEYS, "RUN": _RUN, "ROWS": job.group // _TEAM}
    return {**element(job.config.queries.dtype), "VALUE": "float", **softmax, **sizes}


_PROGRAM = Program(Path(__file__).with_suffix(".cl"), _macros)


def _plan(job: Job[AttentionConfig], plan: Plan) -> None:
    config = job.config
    (*batch, height, width), (depth, length) = config.dst.sizes, config.keys.sizes[-2:]
    names = config.schema().operands
    infos = [getattr(config, name) for name in names]
    sides = (height, depth), (depth, length), (length, width), (height, length), (height, width)
    regions = [
        broadcast_to(info.region if info else Region(0, (), ()), (*batch, *own))
        for info, own in zip(infos, sides, strict=True)
    ]
    walk = Walk.over(*(part(each, slice(-2)) for each in regions))
    strides = (each.strides[axis] for axis in (-2, -1) for each in regions)
    bands = ceildiv(height, job.group // _TEAM)
    sizes = height, depth, length, width
    layout = Fields(walk, Divisor(bands), *strides, *sizes, bool(config.mask))
    scales = config.query_factor, config.key_factor, config.factor, config.divisor
    numbers = np.void(np.array(scales, np.float32).tobytes())
    buffers = (plan.operand(name) if name in config.operands else None for name in names)
    plan.launch(_PROGRAM, "attention", walk.count * bands * job.group, layout, numbers, *buffers)


class AttentionKernel(Kernel[AttentionConfig]):
    validate, configure = entry_points(AttentionConfig)
    variants = (
        Variant(
            name="teams",
            summary="32 work-items take a row of queries, and keep its scores in local memory.",
            programs=(_PROGRAM,),
            plan=_plan,
        ),
    )
