"""Calls of Scan, for the fuzzer and the explorer."""

from collections.abc import Mapping

from acl_py.dtypes import NUMBERS
from acl_py.kernels.core.cases import Arrays, Cases, Draw, Tail
from acl_py.kernels.scan.config import ScanConfig
from acl_py.tensor_info import TensorInfo


def _build(draw: Draw) -> ScanConfig:
    length = draw.size(edges=(16, 64, 512, 4096, 8192))  # the tiles, and a pass over 32 of them
    before, after = draw.shape(0, 4), draw.shape(0, 3)
    src = TensorInfo((*before, length, *after), draw.dtype(NUMBERS))
    exclusive, reverse = (draw.choice((False, True)) for _ in range(2))
    axis = len(before) - draw.choice((0, src.rank))
    return ScanConfig(src, axis=axis, exclusive=exclusive, reverse=reverse).resolved()


def _zero_terms(config: ScanConfig, arrays: Arrays) -> Mapping[str, Tail]:
    return {} if config.reverse else dict.fromkeys(("src", "dst"), Tail(config.axis))


CASES = Cases(
    example=ScanConfig(TensorInfo((4, 10), "float32")),
    build=_build,
    keeps_nan_bits=lambda config: True,
    zero_terms=_zero_terms,
)
