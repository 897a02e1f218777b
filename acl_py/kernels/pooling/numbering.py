"""The positions of src's elements, as an offset and strides."""

import math

import attrs

from acl_py.kernels.pooling.config import PoolingPositionsConfig
from acl_py.strides import Region


@attrs.frozen
class NumberedPart(PoolingPositionsConfig):
    """A call on a part of src, whose elements keep the positions that they have in the whole."""

    first: int = attrs.field(kw_only=True)
    steps: tuple[int, ...] = attrs.field(kw_only=True)


def numbering(config: PoolingPositionsConfig) -> Region:
    shape = _, channels, *sizes = config.src.sizes
    if isinstance(config, NumberedPart):
        return Region(config.first, shape, config.steps)
    plane = math.prod(sizes) if config.count_from == "tensor" else 0
    faster = [sizes[:a] if config.column_major else sizes[a + 1 :] for a in range(len(sizes))]
    return Region(0, shape, (channels * plane, plane, *map(math.prod, faster)))
