"""Calls of the two gathers, for the fuzzer and the explorer."""

import typing
from typing import Any

import numpy as np

from acl_py.dtypes import INTEGERS
from acl_py.kernels.cases import Arrays, Cases, Draw, likely_indices
from acl_py.kernels.gather.config import GatherConfig, GatherNDConfig
from acl_py.kernels.indices import Bounds
from acl_py.tensor_info import MAX_RANK, TensorInfo


def _policy(draw: Draw) -> dict[str, Any]:
    return {
        "bounds": draw.choice(typing.get_args(Bounds)),
        "wrap_negative": draw.choice((False, True)),
    }


def _block(draw: Draw, room: int) -> tuple[int, ...]:
    """The axes that one index picks whole. Chance alone would seldom fill packs of 16 bytes."""
    packs = draw.choice(((), (16,), (48,)))[:room]
    return draw.shape(0, room - len(packs)) + packs


def _build_gather(draw: Draw) -> GatherConfig:
    picks, length = draw.shape(0, 4), draw.size()
    before = draw.shape(0, 3)
    shape = (*before, length, *_block(draw, MAX_RANK - len(before) - max(len(picks), 1)))
    return GatherConfig(
        TensorInfo(shape, draw.dtype()),
        TensorInfo(picks, draw.dtype(INTEGERS)),
        axis=len(before) - draw.choice((0, len(shape))),
        **_policy(draw),
    ).resolved()


def _build_gather_nd(draw: Draw) -> GatherNDConfig:
    batch, picks = draw.shape(0, 3), draw.shape(0, 4)
    indexed = draw.shape(1, MAX_RANK - len(batch))
    block = _block(draw, MAX_RANK - len(batch) - max(len(picks), len(indexed)))
    return GatherNDConfig(
        TensorInfo(batch + indexed + block, draw.dtype()),
        TensorInfo((*batch, *picks, len(indexed)), draw.dtype(INTEGERS)),
        batch_dims=len(batch),
        **_policy(draw),
    ).resolved()


def _data(config: Any, arrays: Arrays, random: np.random.Generator) -> Arrays:
    sizes = np.squeeze([config.src.sizes[axis] for axis in config.indexed_axes])
    return {"indices": likely_indices(arrays["indices"], sizes, random)}


GATHER_CASES = Cases(
    example=GatherConfig(TensorInfo((5, 8), "float32"), TensorInfo((2, 3), "int32")),
    build=_build_gather,
    data=_data,
    keeps_nan_bits=lambda config: True,
)
GATHER_ND_CASES = Cases(
    example=GatherNDConfig(TensorInfo((5, 6, 4), "float32"), TensorInfo((3, 2), "int32")),
    build=_build_gather_nd,
    data=_data,
    keeps_nan_bits=lambda config: True,
)
