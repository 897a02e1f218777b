"""What is known of a graph's tensors before anything runs."""

from __future__ import annotations

import functools
import itertools
import math
import weakref
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import attrs
import numpy as np
from numpy.typing import NDArray
from onnx import TypeProto

from acl_py.dtypes import DType
from acl_py.graph.steps import Storage
from acl_py.onnx.nodes import Node
from acl_py.tensor_info import Shape, TensorInfo

SHORT = 64  # so few elements are sizes or axes
LOOKED_AT = weakref.WeakSet[Storage]()  # the longer buffers whose elements the host has used

_SERIALS = itertools.count(1)
_row_major = functools.lru_cache(maxsize=1024)(TensorInfo)


@attrs.frozen
class Symbol:
    """A number that is known only at run time. Equal symbols stand for one number."""

    serial: int = attrs.field(factory=_SERIALS.__next__)


Dim: TypeAlias = int | Symbol
Dims: TypeAlias = tuple[Dim, ...]


def plain(dims: Iterable[Dim | None]) -> Shape:
    """The sizes as a TensorInfo or a rule takes them."""
    return tuple(None if isinstance(dim, Symbol) else dim for dim in dims)


def symbolic(shape: Iterable[Dim | None]) -> Dims:
    return tuple(Symbol() if size is None else size for size in shape)


def static(dims: Iterable[Dim]) -> tuple[int, ...] | None:
    """The numbers, if all are known."""
    given = tuple(dims)
    numbers = tuple(dim for dim in given if isinstance(dim, int))
    return numbers if len(numbers) == len(given) else None


def product(dims: Dims) -> Dim:
    if len(factors := [dim for dim in dims if dim != 1]) == 1:
        return factors[0]
    return 0 if 0 in dims else Symbol() if (known := static(dims)) is None else math.prod(known)


class Origin(NamedTuple):
    """The Reshape or Transpose that made a value, and from what."""

    node: Node
    source: Value
    perm: tuple[int, ...] | None = None


@attrs.frozen(eq=False)
class Value:
    """A tensor of the graph: a view of a buffer. `dims` is `info.shape` with symbols for None."""

    dims: Dims
    info: TensorInfo
    storage: Storage
    origin: Origin | None = None

    @classmethod
    def fresh(cls, shape: Iterable[Dim | None], dtype: DType) -> Value:
        """A row-major tensor in a buffer of its own, whose elements the host does not know."""
        dims = symbolic(shape)
        info = _row_major(plain(dims), dtype)
        empty = not info.dynamic and info.size == 0
        return cls(dims, info, Storage(info, np.empty(0, dtype) if empty else None))

    @classmethod
    def of(cls, array: NDArray[Any], serials: NDArray[np.int64] | None = None) -> Value:
        info = _row_major(array.shape, array.dtype)
        return cls(array.shape, info, Storage(info, np.ravel(array), serials))

    @classmethod
    def listing(cls, dims: Dims) -> Value:
        """The sizes as a tensor."""
        serials = np.array([dim.serial if isinstance(dim, Symbol) else 0 for dim in dims], np.int64)
        data = np.array([1 if isinstance(dim, Symbol) else dim for dim in dims], np.int64)
        return cls.of(data, serials if serials.any() else None)

    @property
    def rank(self) -> int:
        return len(self.dims)

    @property
    def dtype(self) -> DType:
        return self.info.dtype

    @property
    def dense(self) -> bool:
        """Whether the elements lie in one row-major run."""
        return self.info.layout == tuple(range(self.rank)) and not self.info.padded

    @property
    def on_host(self) -> bool:
        """Whether the host knows the elements, be it only as symbols."""
        return self.storage.data is not None

    @property
    def constant(self) -> bool:
        return self.on_host and (self.storage.serials is None or not self.serials().any())

    def lineage(self) -> tuple[Origin, ...]:
        """Its origin and that of its source, which is as far back as a shuffle reads."""
        if self.origin is None:
            return ()
        earlier = self.origin.source.origin
        return (self.origin,) if earlier is None else (self.origin, earlier)

    def array(self) -> NDArray[Any]:
        """A view of the elements on the host."""
        assert self.storage.data is not None
        if self.storage.data.size > SHORT:
            LOOKED_AT.add(self.storage)
        return self._within(self.storage.data)

    def serials(self) -> NDArray[np.int64]:
        if self.storage.serials is None:
            return np.broadcast_to(np.int64(0), self.info.sizes)
        return self._within(self.storage.serials)

    def _within(self, row: NDArray[Any]) -> NDArray[Any]:
        start, shape, strides, _ = self.info.region
        step = row.itemsize
        return np.ndarray(shape, row.dtype, row, start * step, [step * each for each in strides])


@attrs.frozen
class Opaque:
    """A value that no TensorInfo describes: its type is not one of ours, or is not known.

    Attributes:
        type: As much as is known.
        later: Whether running the model would tell the rest.
    """

    type: TypeProto
    later: bool
