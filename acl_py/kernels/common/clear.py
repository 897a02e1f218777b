"""Zeroing dst, for operators with `zero_init`."""

from pathlib import Path

from acl_py.kernels.common.elementwise import Elementwise

_CLEAR = Elementwise(Path(__file__).with_name("clear.cl"), lambda job: {}, inputs=())

ZERO_INIT = _CLEAR.prelude(lambda config: config.zero_init)
