"""Following the rows of a batch through kernel calls.

The batch is given a prime size that divides no other, so an axis holds it just when that prime
divides the axis's size, however the model reshapes.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from acl_py.graph.steps import Step, Storage, View
from acl_py.kernels.normalization.variants import normalized_axes
from acl_py.onnx.values import Value
from acl_py.tensor_info import TensorInfo

# Kernels by the axes along which they bring elements together.
_NONE = {"activation", "arithmetic", "batch_norm", "comparison", "copy", "dequantize", "quantize"}
_NONE |= {"unary", "where"}
_NONE |= {"arg_min_max", "pad", "reduction", "resize"}  # but for those whose size they change
_AXIS = {"gather", "lookup_table", "scan", "scatter_elements", "shuffle_channels", "softmax"}
_AXIS |= {"sort", "top_k", "top_k_values"}
_IMAGES = ("convolution", "pooling", "pooling_positions", "local_response_norm")


class Place(NamedTuple):
    """The row of an element is `index[axis] // inner % batch`."""

    axis: int
    inner: int


class Mixing(Exception):
    """Why rows do not stay apart. If it is not `certain`, they may yet."""

    def __init__(self, reason: str, *, certain: bool = True) -> None:
        self.reason, self.certain = reason, certain


class BatchAxis:
    """The buffers that hold the batch, each with the distance from one row to the next."""

    def __init__(self, batch: int) -> None:
        self.batch = batch
        self.strides: dict[Storage, int] = {}

    def axes(self, shape: Iterable[int]) -> list[int]:
        return [axis for axis, size in enumerate(shape) if size and size % self.batch == 0]

    def enter(self, view: View, place: Place) -> None:
        stride = view.info.region.strides[place.axis] * place.inner
        if self.strides.setdefault(view.storage, stride) != stride:
            raise Mixing("it joins tensors whose rows lie differently")

    def place(self, view: View) -> Place:
        """Where a view of such a buffer has the rows."""
        stride, (start, shape, strides, _) = self.strides[view.storage], view.info.region
        if len(axes := self.axes(shape)) == 1 and (step := strides[axes[0]]) > 0:
            inner, rest = divmod(stride, step)
            is_whole = not rest and shape[axes[0]] % (inner * self.batch) == 0
            if is_whole and start // stride % self.batch == 0:
                return Place(axes[0], inner)
        raise Mixing("it picks or moves rows by their place in the batch")

    def follow(self, step: Step) -> None:
        """Enter the step's outputs, or raise Mixing."""
        if not step.kind._is_ours():
            raise Mixing("nothing says which axes a plug-in's kernel combines", certain=False)
        inputs = dict(zip(step.views, step.inputs, strict=False))
        places = {name: self.place(v) for name, v in inputs.items() if v.storage in self.strides}
        if self._picks_own_rows(step, places):
            (axis,) = self.axes(step.config.dst.sizes)
            self.enter(step.outputs[0], Place(axis, step.config.dst.sizes[axis] // self.batch))
            return
        for name, view in step.views.items():
            held = self.axes(view.info.sizes)
            if len(held) > 1:
                raise Mixing("it pairs each row with the others")
            if held and held[0] in _combined(step.config, name, view.info):
                picks = "indices" in step.views
                verb = "its indices choose among" if picks else "it computes across"
                raise Mixing(f"{verb} the rows", certain=not picks)
        for view in inputs.values():
            if view.storage.data is not None and not self.alike(_elements(view)):
                # Integers may be on their way to indices that pick each row's own elements.
                raise Mixing(
                    "it gives each row other constants", certain=view.info.dtype.kind == "f"
                )
        if len(inners := {place.inner for place in places.values()}) > 1:
            raise Mixing("its inputs have their rows in different places")
        for inner in inners:
            for view in step.outputs:
                if not (held := self.axes(view.info.sizes)):
                    raise Mixing("it computes across the rows")
                self.enter(view, Place(held[0], inner))

    def alike(self, array: NDArray[Any]) -> bool:
        """Whether a constant is the same for every row, with the batch outermost in its axis."""
        for axis in self.axes(array.shape):
            if array.strides[axis]:
                rows = np.moveaxis(array, axis, 0).reshape(self.batch, -1)
                if not np.array_equal(rows[1:], rows[:-1], equal_nan=True):
                    return False
        return True

    def _picks_own_rows(self, step: Step, places: dict[str, Place]) -> bool:
        """Whether constant indices choose along the batch. They must give each row its own."""
        config = step.config
        if config.op not in ("gather", "gather_nd") or list(places) != ["src"]:
            return False
        indices, (axis, inner) = step.views["indices"], places["src"]
        if indices.storage.data is None or axis not in _combined(config, "src", config.src):
            return False
        picks = _elements(indices).astype(np.int64)
        picks = picks if config.op == "gather_nd" else picks[..., None]
        along = picks[..., axis - getattr(config, "batch_dims", axis)]
        if len(held := self.axes(along.shape)) == 1:
            own = np.moveaxis(along, held[0], -1)
            own %= config.src.sizes[axis]
            own -= np.arange(own.shape[-1]) * self.batch // own.shape[-1] * inner
            if self.alike(picks) and not (own // inner % self.batch).any():
                return True
        raise Mixing("it picks or moves rows by their place in the batch")


def _elements(view: View) -> NDArray[Any]:
    return Value(view.info.sizes, view.info, view.storage).array()


def constants(step: Step) -> Iterator[tuple[tuple[object, ...], View]]:
    """The inputs that the host knows, each with a key that finds it at another batch size."""
    for name, view in zip(step.views, step.inputs, strict=False):
        if view.storage.data is not None:
            yield (step.config.op, name, view.info.shape), view


def same(one: View, other: View) -> bool:
    return one == other or _elements(one).tobytes() == _elements(other).tobytes()


def _combined(config: Any, name: str, info: TensorInfo) -> Iterable[int]:
    """The axes of an operand along which the kernel brings elements together."""
    op, every = config.op, range(info.rank)
    if op in _NONE:
        return ()
    if op.endswith("matmul"):
        return {"lhs": every[-1:], "rhs": every[-2:][:1]}.get(name, ())
    if op.endswith(_IMAGES):
        return every if name == "weight" else every[1:]
    if op in _AXIS:
        indexed = "dst" if op == "scatter_elements" else "src"
        return [config.axis % info.rank] if name == indexed and info.rank else ()
    if op == "normalization":
        return normalized_axes(config) if name == "src" else ()
    if op in ("gather_nd", "scatter"):
        first, indexed = (0, "dst") if op == "scatter" else (config.batch_dims, "src")
        return every[first : first + config.indices.sizes[-1]] if name == indexed else ()
    raise Mixing(f"nothing says which axes the kernel {op} combines", certain=False)
