"""Hypothesis strategies over the fuzzer's own generators, for properties of your own."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st
from numpy.typing import DTypeLike, NDArray

from acl_py.dtypes import ALL, as_dtype
from acl_py.kernels.cases import Arrays
from acl_py.kernels.kernel import KERNELS
from acl_py.tensor_info import TensorInfo
from acl_py.testing.choices import Choices
from acl_py.testing.data import hostile
from acl_py.testing.generation import Theme, accepted_config, data_for
from acl_py.testing.mutations import mutated
from acl_py.testing.oracle import Kind
from acl_py.validate import Config

_ELEMENTS = 2**12
_GENERATORS = st.integers(0, 2**32).map(np.random.default_rng)


def choices(draw: st.DrawFn) -> Choices:
    return Choices(lambda low, high: draw(st.integers(low, high)))


@st.composite
def tensor_infos(
    draw: st.DrawFn,
    shape: Sequence[int] | None = None,
    dtype: DTypeLike | None = None,
    *,
    broadcast: bool = False,
) -> TensorInfo:
    """Static tensors: dense, padded, permuted, stepped, reversed, and broadcast if you allow it."""
    source = choices(draw).within(_ELEMENTS)
    dense = TensorInfo(
        source.shape() if shape is None else shape, source.dtype(ALL) if dtype is None else dtype
    )
    return source.arranged(dense, broadcast=broadcast)


@st.composite
def configs(
    draw: st.DrawFn,
    kernel: Kind,
    *,
    dtypes: Iterable[DTypeLike] | None = None,
    attributes: Mapping[str, Any] | None = None,
) -> Config:
    """Accepted, static configurations. `dtypes` are those of the first operand."""
    first = kernel.config_type.schema().operands[0]
    among = {} if dtypes is None else {first: tuple(map(as_dtype, dtypes))}
    theme = Theme(among, attributes or {}, max_elements=_ELEMENTS)
    # Hypothesis tries the lowest integers first, and those need not ever meet a restriction.
    source = Choices(draw(st.randoms(use_true_random=True)).randint) if among else choices(draw)
    return accepted_config(kernel, theme, source)


@st.composite
def near_misses(draw: st.DrawFn, kernel: Kind) -> Config:
    """Static configurations that break exactly one rule."""
    config, source = draw(configs(kernel)), choices(draw)
    for _ in range(30):
        if len((edited := mutated(config, source)).validate().violations) == 1:
            return edited
    reject()


def arrays(shape: Sequence[int], dtype: DTypeLike) -> st.SearchStrategy[NDArray[Any]]:
    """Arrays of `hostile` values."""
    return _GENERATORS.map(lambda random: hostile(random, tuple(shape), dtype))


def operand_data(config: Config) -> st.SearchStrategy[Arrays]:
    """By name, hostile values for each operand that the reference takes."""
    return _GENERATORS.map(lambda random: data_for(KERNELS[config.op], config, random))
