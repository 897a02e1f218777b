"""`TensorInfo`: what a tensor looks like in memory, with no data and no OpenCL."""

import functools
import math
from collections.abc import Iterable, Sequence
from typing import Any, cast

import attrs
import numpy as np
from numpy.typing import DTypeLike

from acl_py.display.text import brief
from acl_py.dtypes import NAMES, DType, as_dtype
from acl_py.spellings import (
    ADDRESS_LIMIT,
    as_count,
    as_int,
    as_layout,
    as_padding,
    as_shape,
    as_stride,
    expand_key,
    one_for_each_axis,
)
from acl_py.spellings import LAYOUTS as LAYOUTS
from acl_py.spellings import MAX_RANK as MAX_RANK
from acl_py.spellings import Shape as Shape
from acl_py.strides import Padding, Region, lay_out, recover


@attrs.frozen(init=False, repr=False)
class TensorInfo:
    """A frozen, hashable description of a tensor. Two spellings of one description are equal.

    Args:
        shape: Sizes, outermost first. `None` is a size known only at run time.
        dtype: One of the twelve dtypes, as NumPy or ACL spells it.
        padding: `(before, after)` in elements, for each logical axis.
        layout: The memory order: a name such as "nhwc", or the axes listed outermost first.
        strides: Any other view, in elements, in place of `padding` and `layout`.
        offset: Elements that come before the tensor, and before its padding, in the buffer.

    `padding` and `layout` read as None for a view that they cannot describe, and `strides` as
    None for a dynamic tensor that they do describe.
    """

    shape: Shape
    dtype: DType
    padding: Padding | None
    layout: tuple[int, ...] | None
    strides: tuple[int, ...] | None
    offset: int
    _hash: int = attrs.field(eq=False)  # run_op hashes every operand at every call

    def __init__(
        self,
        shape: Iterable[int | None],
        dtype: DTypeLike,
        *,
        padding: Iterable[Sequence[int]] | None = None,
        layout: str | Iterable[int] | None = None,
        strides: Iterable[int] | None = None,
        offset: int = 0,
    ) -> None:
        dims = as_shape(shape)
        steps: tuple[int, ...] | None = None
        pads: Padding | None
        order: tuple[int, ...] | None
        if strides is None:
            pads, order = as_padding(padding, len(dims)), as_layout(layout, len(dims))
        elif padding is None and layout is None:
            steps = one_for_each_axis(strides, len(dims), "strides")
            steps = tuple(0 if n == 1 else as_stride(s) for n, s in zip(dims, steps, strict=True))
            pads, order = _recover(dims, steps)
        else:
            raise ValueError("strides stands in place of padding and layout: give one or the other")
        if pads is not None and order is not None:
            steps = None if None in dims else lay_out(cast("tuple[int, ...]", dims), pads, order)
        fields = (dims, as_dtype(dtype), pads, order, steps, as_count(offset, "offset"))
        self.__attrs_init__(*fields, hash(fields))
        self._check_addresses()

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(TensorInfo, **self._arguments()), ()  # a hash is for one process

    def _check_addresses(self) -> None:
        if None in self.shape:
            return
        if self.padding is None and (low := self.region.bounds()[0]) < 0:
            raise ValueError(
                f"strides {self.strides} reach {-low} elements before the buffer: "
                f"offset must be at least {self.offset - low}"
            )
        if self.nbytes >= ADDRESS_LIMIT or (self.padding is None and self.size >= ADDRESS_LIMIT):
            raise ValueError(f"{self} is too large to address with 64 bits")

    @classmethod
    def of(cls, array: Any) -> "TensorInfo":
        """Describe a NumPy array, a pyopencl array or a Tensor as it lies in memory.

        A NumPy array is taken to begin at its own lowest address.
        """
        if isinstance(info := getattr(array, "info", array), TensorInfo):
            return info
        if not hasattr(array, "strides"):
            array = np.asarray(array)
        dtype = as_dtype(array.dtype)
        steps = [s if n > 1 else 0 for n, s in zip(array.shape, array.strides, strict=True)]
        low = Region(0, array.shape, tuple(steps)).bounds()[0]
        offset = getattr(array, "offset", -low)
        if any(count % dtype.itemsize for count in (offset, *steps)):
            raise ValueError(
                f"byte strides {array.strides} and offset {offset} must be multiples of "
                f"{dtype}'s {dtype.itemsize} bytes: copy the array first"
            )
        strides = [step // dtype.itemsize for step in steps]
        return cls(array.shape, dtype, strides=strides, offset=offset // dtype.itemsize)

    @classmethod
    def from_acl(
        cls,
        shape: Iterable[int | None],
        dtype: DTypeLike,
        *,
        padding: int | Sequence[int] | None = 0,
        layout: str | None = None,
    ) -> "TensorInfo":
        """Describe a tensor in ACL's terms.

        Args:
            shape: ACL's TensorShape, innermost first: (W, H, C, N), or (C, W, H, N) for "nhwc".
            dtype: For example "F32".
            padding: ACL's PaddingSize: (top, right, bottom, left), (top_bottom, left_right), or
                one number for all four.
            layout: ACL's DataLayout. Axes that ACL leaves off the end of `shape` have size 1.
        """
        sides = (
            tuple(padding)
            if isinstance(padding, Iterable)
            else (0 if padding is None else padding,)
        )
        if len(sides) not in (1, 2, 4):
            raise ValueError(f"padding must be (top, right, bottom, left), got {brief(padding)}")
        top, right, bottom, left = (sides * 4)[:4]
        sizes = list(as_shape(shape))
        pads = [(left, right), (top, bottom)]
        padded_rank = 2 if top or bottom else 1 if left or right else 0
        rank = max(len(sizes), padded_rank, len(LAYOUTS.get(str(layout).lower(), ())))
        sizes += [1] * (rank - len(sizes))
        pads += [(0, 0)] * rank
        inner_first = as_layout(layout, rank)[::-1]
        places = [inner_first.index(axis) for axis in range(rank)]
        return cls(
            [sizes[at] for at in places], dtype, padding=[pads[at] for at in places], layout=layout
        )

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def dynamic(self) -> bool:
        """Whether some size is known only at run time."""
        return None in self.shape

    @property
    def padded(self) -> bool:
        return self.padding is not None and any(map(any, self.padding))

    @property
    def sizes(self) -> tuple[int, ...]:
        """`shape`, for code that needs every size. Like all below, it raises if one is dynamic."""
        if None in self.shape:
            raise ValueError(f"{self} has a dynamic size: give every size")
        return self.shape  # type: ignore[return-value]  # `cast` would take most of the time

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.sizes)

    @property
    def region(self) -> Region:
        """Where the elements lie in the buffer, counted in elements."""
        start, strides = self.offset, self.strides or ()
        for axis, (before, _) in enumerate(self.padding or ()):
            if before and strides:
                start += before * strides[axis]
        return Region(start, self.sizes, strides)

    @property
    def nbytes(self) -> int:
        """The size of a buffer that holds the offset, the elements and their padding."""
        if self.padding is None:
            return self.region.bounds()[1] * self.dtype.itemsize
        sizes, extent = self.sizes, 0
        if self.layout and self.strides:
            outermost = self.layout[0]
            extent = (sizes[outermost] + sum(self.padding[outermost])) * self.strides[outermost]
        return (self.offset + (extent if sizes else 1)) * self.dtype.itemsize

    def replace(self, **changes: Any) -> "TensorInfo":
        """A copy with some constructor arguments changed."""
        arguments = self._arguments()
        if changes.get("strides") is not None:
            arguments |= {"padding": None, "layout": None}
        elif "padding" in changes or "layout" in changes:
            arguments |= {"strides": None}
        return TensorInfo(**(arguments | changes))

    def transpose(self, axes: Iterable[int] | None = None) -> "TensorInfo":
        """The same memory with its logical axes permuted, or reversed by default."""
        rank = self.rank
        given = list(reversed(range(rank)) if axes is None else axes)
        order = [axis + rank if as_int(axis, "an axis") < 0 else axis for axis in given]
        if sorted(order) != list(range(rank)):
            raise ValueError(f"axes must list each of {rank} axes once, got {brief(tuple(given))}")
        shape = [self.shape[axis] for axis in order]
        if self.padding is None or self.layout is None:
            return self.replace(shape=shape, strides=[(self.strides or ())[axis] for axis in order])
        return self.replace(
            shape=shape,
            padding=[self.padding[axis] for axis in order],
            layout=[order.index(axis) for axis in self.layout],
        )

    def view(self, key: Any) -> "TensorInfo":
        """The part that NumPy's basic indexing selects: integers, slices, `...` and `None`.

        The whole is the tensor itself, and a slice keeps its layout if that can describe it.
        """
        start, sizes, strides, _ = self.region
        items = expand_key(key, self.rank)
        slices = [item for item in items if isinstance(item, slice)]
        keeps_axes = len(slices) == len(items)
        if keeps_axes and all(
            range(n)[cut] == range(n) for n, cut in zip(sizes, slices, strict=True)
        ):
            return self
        axes = enumerate(zip(sizes, strides, strict=True))
        shape, steps = [], []
        for item in items:
            if item is None:
                shape.append(1)
                steps.append(0)
                continue
            axis, (size, stride) = next(axes)
            if isinstance(item, slice):
                picked = range(size)[item]
                shape.append(len(picked))
                steps.append(stride * picked.step)
                start += stride * picked.start
            elif -size <= item < size:
                start += stride * (item % size)
            else:
                raise IndexError(f"index {brief(item)} is outside axis {axis}, of size {size}")
        if keeps_axes and self.layout not in (None, tuple(range(self.rank))):
            if 0 in shape:
                return TensorInfo(shape, self.dtype, layout=self.layout)
            moving = tuple(step * (n != 1) for n, step in zip(shape, steps, strict=True))
            found = recover(shape, moving, [self.layout or ()])
            if found is not None and found[1] == self.layout:
                return TensorInfo(
                    shape, self.dtype, padding=found[0], layout=found[1], offset=start
                )
        return TensorInfo(shape, self.dtype, strides=steps, offset=0 if 0 in shape else start)

    def to_dict(self) -> dict[str, Any]:
        """The JSON form: the constructor's arguments, with defaults left out."""
        return {name: _plain(value) for name, value in self._arguments().items()}

    def _reshaped(self, shape: tuple[int, ...]) -> "TensorInfo | None":
        """The same memory in a shape that holds as many elements, if strides can describe that."""
        if 0 in shape:
            return TensorInfo(shape, self.dtype)
        if (strides := self.region.strides_as(shape)) is None:
            return None
        return TensorInfo(shape, self.dtype, strides=strides, offset=self.region.start)

    def _arguments(self) -> dict[str, Any]:
        arguments: dict[str, Any] = {"shape": self.shape, "dtype": NAMES[self.dtype]}
        if self.padded:
            arguments["padding"] = self.padding
        if self.layout is None:
            arguments["strides"] = self.strides
        elif self.layout != tuple(range(self.rank)):
            arguments["layout"] = self.layout
        if self.offset:
            arguments["offset"] = self.offset
        return arguments

    def _repr_html_(self, name: str = "") -> str:
        from acl_py.display.memory import ShownAxis, memory

        axes = [
            ShownAxis(
                at,
                self.shape[at],
                *(self.padding[at] if self.padding else (0, 0)),
                self.strides[at] if self.strides else None,
            )
            for at in self.layout or range(self.rank)
        ]
        order = f"memory order {layout_name(self.layout) or self.layout}"
        if self.layout == tuple(range(self.rank)):
            order = "row-major"
        facts = ["a strided view, drawn in logical order" if self.layout is None else order]
        if not self.dynamic:
            facts += [f"{self.size:,} x {self.dtype}", f"buffer of {self.nbytes:,} B"]
        title = repr(self).removeprefix("TensorInfo(")[:-1]
        return memory(title, axes, None if self.dynamic else self.region.start, facts, name)

    def __repr__(self) -> str:
        arguments = self._arguments()
        if "layout" in arguments:
            arguments["layout"] = layout_name(self.layout) or self.layout
        shape, dtype, *rest = arguments.items()
        keywords = (f", {name}={value!r}" for name, value in rest)
        return f"TensorInfo({shape[1]}, {dtype[1]!r}{''.join(keywords)})"


def layout_name(layout: tuple[int, ...] | None) -> str | None:
    """The usual name of a memory order, if it has one."""
    return next((name for name, order in LAYOUTS.items() if order == layout), None)


def _plain(value: object) -> object:
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


@functools.lru_cache(maxsize=1024)
def _recover(
    shape: Shape, strides: tuple[int, ...]
) -> tuple[Padding | None, tuple[int, ...] | None]:
    """The padding and layout that give these strides, whatever a dynamic size turns out to be."""
    sizes = [2 if size is None else size for size in shape]
    row_major = tuple(range(len(sizes)))
    if 0 in sizes:
        return ((0, 0),) * len(sizes), row_major
    named = [order for order in LAYOUTS.values() if len(order) == len(sizes) and order != row_major]
    if (found := recover(sizes, strides, [row_major, *named])) is None:
        return None, None
    # A layout's strides follow every size but the outermost, and explicit ones follow none.
    inner = [shape[axis] for axis in found[1] if shape[axis] != 1][1:]
    return (None, None) if None in inner else found
