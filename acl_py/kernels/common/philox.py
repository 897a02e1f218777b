"""Philox: 64 random bits for each counter. `words` are the key, and the counter's upper half."""

from pathlib import Path
from typing import Any

import attrs
import numpy as np

from acl_py.kernels.common.elementwise import Elementwise
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, Operand, Output, inferred


@attrs.frozen
class PhiloxConfig(Config):
    op, _is_listed = "philox", False
    inferred_dst = inferred(Operand("src").shape, "uint64")

    src: TensorInfo
    dst: Output = None
    words: tuple[int, ...] = attrs.field(kw_only=True)


class PhiloxKernel(Kernel[PhiloxConfig]):
    validate, configure = entry_points(PhiloxConfig)
    variants = Elementwise(
        Path(__file__).with_suffix(".cl"),
        lambda job: {},
        ["src"],
        lambda config: np.void(np.array(config.words, np.uint32).tobytes()),
    ).variants()

    @staticmethod
    def reference(src: Any, words: tuple[int, ...]) -> Any:
        low, src = 2**32 - 1, src.astype(np.uint64)
        x0, x1, x2, x3 = src & low, src >> 32, *(np.full_like(src, word) for word in words[2:])
        for turn in range(10):
            first, second = 0xD2511F53 * x0, 0xCD9E8D57 * x2
            x0, x1 = second >> 32 ^ x1 ^ (words[0] + turn * 0x9E3779B9 & low), second & low
            x2, x3 = first >> 32 ^ x3 ^ (words[1] + turn * 0xBB67AE85 & low), first & low
        return x1 << 32 | x0
