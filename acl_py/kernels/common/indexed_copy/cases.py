"""Parts of the calls of an indexed copy, for the fuzzer and the explorer."""

import typing
from typing import Any

import numpy as np

from acl_py.kernels.common.indices import Bounds
from acl_py.kernels.core.cases import Arrays, Draw, likely_indices


def draw_policy(draw: Draw) -> dict[str, Any]:
    return {
        "bounds": draw.choice(typing.get_args(Bounds)),
        "wrap_negative": draw.choice((False, True)),
    }


def draw_block(draw: Draw, room: int) -> tuple[int, ...]:
    """The axes that one index picks whole. Chance alone would seldom fill packs of 16 bytes."""
    packs = draw.choice(((), (16,), (48,)))[:room]
    return draw.shape(0, room - len(packs)) + packs


def index_data(config: Any, arrays: Arrays, random: np.random.Generator) -> Arrays:
    sizes = np.squeeze([config.src.sizes[axis] for axis in config.indexed_axes])
    return {"indices": likely_indices(arrays["indices"], sizes, random)}
