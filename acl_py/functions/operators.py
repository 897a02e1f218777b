"""What only a Tensor's operators do: arithmetic in place, and indexing by arrays."""

import functools
import math
from typing import Any

import numpy as np

from acl_py.dtypes import DType
from acl_py.functions._support.call import Call
from acl_py.functions._support.promotion import WEAK
from acl_py.functions._support.views import KEPT, stretched
from acl_py.functions.creation import asarray
from acl_py.functions.elementwise import where
from acl_py.functions.indexing import gather_nd, scatter, take
from acl_py.functions.selection import nonzero
from acl_py.functions.shape import astype, full, stack
from acl_py.kernels.common.indices import Bounds
from acl_py.runtime.methods import function_named
from acl_py.runtime.tensor import Tensor, is_array_index


def in_place(target: Tensor, other: Any, name: str) -> Tensor:
    """As in NumPy, the result is cast to the target's dtype only within a kind, or up."""
    function = function_named(name)
    kind: Any = type(other)
    if kind not in WEAK and kind is not Tensor:
        other = Call(target.device).read(other)
    own = target.dtype
    dtype = _result_dtype(name, own, kind if kind in WEAK else other.dtype)
    if dtype is None or dtype == own:
        function(target, other, out=target)
    elif np.can_cast(dtype, target.dtype, "same_kind"):
        astype(function(target, other), target.dtype, out=target)
    else:
        raise TypeError(
            f"{name} gives {dtype}, which a Tensor of {target.dtype} cannot take in place: "
            "assign a new Tensor, or use astype"
        )
    return target


@functools.lru_cache(maxsize=KEPT, typed=True)
def _result_dtype(name: str, dtype: DType, other: Any) -> DType | None:
    try:
        found: DType = getattr(np, name).resolve_dtypes((dtype, other, None))[-1]
    except TypeError:
        return None  # the function says why
    return found


def get_item(tensor: Tensor, key: tuple[Any, ...]) -> Any:
    """`tensor[key]`, where the key holds an array."""
    picked = _Picked(tensor, key)
    if len(picked.indices) == 1:
        source = _moved(picked.source, 0, 1, picked.place)
        return take(source, picked.indices[0], picked.place, bounds=picked.bounds)
    result = gather_nd(picked.source, picked.tuples(), bounds=picked.bounds)
    return _moved(result, 0, len(picked.batch), picked.place)


def set_item(tensor: Tensor, key: tuple[Any, ...], value: Any) -> None:
    """`tensor[key] = value`. All of the value and the key is read before anything is written."""
    if type(value) in (*WEAK, list, tuple):
        value = np.asarray(value, tensor.dtype)
    if not any(map(is_array_index, key)):
        view = tensor[key]
        if not (type(value) is Tensor and value.info == view.info and value._is_same(view)):
            full(view.shape, _fitted(value, view.shape, tensor), out=view)
        return
    if len(key) == 1 and type(mask := key[0]) is Tensor and mask.dtype == bool:
        value = _on_device(value, tensor)
        if value.ndim == 0 and mask.shape == tensor.shape[: mask.ndim]:  # no count to wait for
            mask = mask[(..., *[None] * (tensor.ndim - mask.ndim))]
            where(mask, asarray(value, tensor.dtype), tensor, out=tensor)
            return
    picked = _Picked(tensor, key)
    rest = picked.source.shape[len(picked.indices) :]
    shape = (*rest[: picked.place], *picked.batch, *rest[picked.place :])
    updates = broadcast(asarray(_fitted(value, shape, tensor), tensor.dtype), shape)
    updates = _moved(updates, picked.place, len(picked.batch), 0)
    scatter(picked.source, picked.tuples(), updates, bounds=picked.bounds, out=picked.source)


class _Picked:
    """What NumPy's advanced indexing selects.

    Attributes:
        source: The view that the key's other items give, with the axes that arrays index first.
        indices: The positions along each of those.
        batch: The shape that they broadcast to.
        place: Where that shape stands among the result's axes.
        bounds: Whether an index can be stray. That takes a wait to find out.
    """

    def __init__(self, tensor: Tensor, key: tuple[Any, ...]) -> None:
        items = [_read_index(item, tensor) if is_array_index(item) else item for item in key]
        spare = tensor.ndim - sum(map(_axes_used, items))
        if spare < 0:
            raise IndexError(f"too many indices for a tensor of rank {tensor.ndim}")
        self.indices: list[Tensor] = []
        self.bounds: Bounds = "skip"
        basic: list[Any] = []
        axes: list[int] = []  # of the view
        advanced: list[tuple[int, int]] = []  # each such item's place in the key, and in the view
        scalars: dict[int, Tensor] = {}  # integers of rank 0, by the tensor's axis
        axis = kept = 0  # in the tensor, and in the view
        for at, item in enumerate(items):
            used = spare if item is ... else _axes_used(item)
            if type(item) is Tensor:
                advanced.append((at, kept))
                found = self._positions(item, tensor.shape[axis : axis + used], axis)
                basic += [slice(None)] * used or [None]
                axes += range(kept, kept := kept + len(found))
                self.indices += found
                if not found[0].shape:
                    scalars[axis] = item
            else:
                basic.append(item)
                if item is None or item is ... or isinstance(item, slice):
                    kept += used + (item is None)
                else:
                    advanced.append((at, kept))
            axis += used
        view = tensor[tuple(basic)]
        self.source = view.transpose([*axes, *(a for a in range(view.ndim) if a not in axes)])
        together = advanced[-1][0] - advanced[0][0] < len(advanced)
        self.place = advanced[0][1] if together else 0
        shapes = [each.shape for each in self.indices]
        try:
            self.batch = np.broadcast_shapes(*shapes)
        except ValueError:
            raise IndexError(f"index arrays of shapes {shapes} do not broadcast") from None
        if 0 in self.batch:  # no kernel will see them, but they must be in range, as an int must
            for axis, scalar in scalars.items():
                tensor.info.view((*[slice(None)] * axis, scalar.item()))

    def _positions(self, item: Tensor, sizes: tuple[int, ...], axis: int) -> list[Tensor]:
        if item.dtype != bool:
            self.bounds = "raise"
            return [item]
        if item.shape != sizes:
            raise IndexError(
                f"a mask of shape {item.shape} does not match the sizes {sizes} from axis {axis}"
            )
        return [*nonzero(item if sizes else item[None])]

    def tuples(self) -> Any:
        if len(self.indices) == 1:
            return self.indices[0][..., None]
        return stack([broadcast(asarray(each, np.int64), self.batch) for each in self.indices], -1)


def broadcast(tensor: Tensor, shape: tuple[int, ...]) -> Tensor:
    """A view that repeats the elements to fill `shape`."""
    info = stretched(tensor.info, shape)
    if info.shape != shape:
        raise ValueError(f"shape {tensor.shape} does not broadcast to {shape}")
    return tensor._view(info)


def _read_index(item: Any, tensor: Tensor) -> Tensor:
    call = Call(tensor.device)
    array = call.read_indices(item)
    if array.dtype.kind not in "biu":
        raise IndexError(f"an index array must hold integers or bools, got {array.dtype}")
    return _on_device(array, tensor)


def _on_device(value: Any, tensor: Tensor) -> Tensor:
    call = Call(tensor.device)
    array = call.read(value)
    if isinstance(array, Tensor) or not array.ndim:
        return call.upload(array)
    return Tensor.from_numpy(array, device=tensor.device)


def _axes_used(item: Any) -> int:
    if type(item) is Tensor and item.dtype == bool:
        return item.ndim
    return int(item is not None and item is not ...)


def _fitted(value: Any, shape: tuple[int, ...], tensor: Tensor) -> Tensor:
    """The value on the device, without the leading axes of size 1 that `shape` lacks."""
    given = _on_device(value, tensor)
    extra = max(given.ndim - len(shape), 0)
    fitted = given[(0,) * extra] if extra and math.prod(given.shape[:extra]) == 1 else given
    if stretched(fitted.info, shape).shape != shape:
        raise ValueError(f"a value of shape {given.shape} cannot be assigned to shape {shape}")
    return fitted


def _moved(tensor: Tensor, start: int, count: int, to: int) -> Tensor:
    """A view with `count` axes, from `start` on, moved to begin at `to`."""
    if start == to:
        return tensor
    axes = range(start, start + count)
    others = [axis for axis in range(tensor.ndim) if axis not in axes]
    return tensor.transpose([*others[:to], *axes, *others[to:]])
