"""The fuzzer's generators as Hypothesis strategies, for properties of your own."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st
from numpy.typing import DTypeLike, NDArray

from acl_py.dtypes import ALL
from acl_py.kernels.core.cases import Arrays
from acl_py.kernels.core.kernel import KERNELS
from acl_py.tensor_info import TensorInfo
from acl_py.testing.generate.cases import Target, combinations_with
from acl_py.testing.generate.combinations import combined
from acl_py.testing.generate.draw import Choices
from acl_py.testing.generate.edits import edited
from acl_py.testing.generate.values import data_for, hostile
from acl_py.testing.signature import KernelType
from acl_py.validate import Config

_ELEMENTS = 2**12
_GENERATORS = st.integers(0, 2**32).map(np.random.default_rng)


@st.composite
def tensor_infos(
    draw: st.DrawFn,
    shape: Sequence[int] | None = None,
    dtype: DTypeLike | None = None,
    *,
    broadcast: bool = False,
) -> TensorInfo:
    """Static tensors: dense, padded, permuted, stepped, reversed, and broadcast if you allow it."""
    source = Choices(draw, _ELEMENTS)
    dense = TensorInfo(
        source.shape() if shape is None else shape, source.dtype() if dtype is None else dtype
    )
    return source.arranged(dense, broadcast=broadcast)


@st.composite
def configs(
    draw: st.DrawFn,
    kernel: KernelType,
    *,
    dtypes: Iterable[DTypeLike] | None = None,
    attributes: Mapping[str, Any] | None = None,
) -> Config:
    """Accepted, static configurations. `dtypes` are those of the first operand."""
    source = Choices(draw)
    fixed = source.choice(combinations_with(kernel, dtypes, attributes))
    return Target(kernel, fixed, max_elements=_ELEMENTS).config(source)


@st.composite
def near_misses(draw: st.DrawFn, kernel: KernelType) -> Config:
    """Static configurations that break exactly one rule."""
    config, source = draw(configs(kernel)), Choices(draw)
    for _ in range(30):
        if len((other := edited(config, source)).validate().violations) == 1:
            return other
    # Hypothesis often repeats its lowest draws, and those may never break a rule.
    for name, dtype in itertools.product(config.operands, ALL):
        if len((other := combined(config, {name: dtype.name})).validate().violations) == 1:
            return other
    reject()


def arrays(shape: Sequence[int], dtype: DTypeLike) -> st.SearchStrategy[NDArray[Any]]:
    """Arrays of `hostile` values."""
    return _GENERATORS.map(lambda random: hostile(random, tuple(shape), dtype))


def operand_data(config: Config) -> st.SearchStrategy[Arrays]:
    """By name, hostile values for each operand that the reference takes."""
    return _GENERATORS.map(lambda random: data_for(KERNELS[config.op], config, random))
