"""What operators share that slide a window over the spatial axes of an (N, C, *spatial) tensor.

Their configs have the attributes `stride`, `dilation`, `pad_before` and `pad_after`, each a
`PerAxis`. A coordinate in a padded axis always fits in an `int` of OpenCL C.
"""

import itertools
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from acl_py.kernels.core.cases import Draw
from acl_py.validate import Attribute, Operand, Rule, dynamic_function
from acl_py.validate.shapes import elementwise, sliding_size
from acl_py.validate.terms import UNKNOWN, Term

PerAxis: TypeAlias = int | tuple[int, ...]  # an int goes for every spatial axis

LONGEST = 2**31 - 1  # of a padded axis, and the largest value of an attribute
_LEAST = {"stride": 1, "dilation": 1, "pad_before": 0, "pad_after": 0}


def per_axis(value: PerAxis, axes: int) -> tuple[int, ...]:
    return value if isinstance(value, tuple) else (value,) * axes


@dynamic_function
def ascending(*values: Any) -> object:
    """Whether, along each axis, no value is above the next. A single value goes for every axis."""
    axes = max((len(value) for value in values if type(value) is tuple), default=1)
    columns = [per_axis(value, axes) for value in values]
    if not any(None in column for column in columns):
        return all(all(map(operator.le, *pair)) for pair in itertools.pairwise(columns))
    known = ([item for item in row if item is not None] for row in zip(*columns, strict=True))
    return UNKNOWN if all(row == sorted(row) for row in known) else False


@dynamic_function
def _has_one_for_each(value: PerAxis, axes: int) -> bool:
    return len(per_axis(value, axes)) == axes


@elementwise
def _padded(size: int, before: int, after: int) -> int:
    return before + size + after


@elementwise
def _dilated(window: int, dilation: int) -> int:
    return dilation * (window - 1) + 1


@elementwise
def _with_overhang(padded: int, stride: int, ceil_mode: bool) -> int:
    return padded + (stride - 1) * ceil_mode


@elementwise
def _places(
    size: int, window: int, stride: int, dilation: int, before: int, after: int, ceil_mode: bool
) -> int:
    room = before + size + after + (stride - 1) * ceil_mode
    last = (room - dilation * (window - 1) - 1) // stride
    starts_after_src = last * stride >= before + size
    return max(0, last + 1 - (ceil_mode and starts_after_src))


class Spatial:
    """The terms of src's spatial axes and of the four attributes. Each needs its own rules.

    Attributes:
        has_axes: The rule on src's rank.
        sizes: Those of src's spatial axes.
        stride, dilation, pad_before, pad_after: An int, or a tuple as long as `sizes`.
    """

    def __init__(self, op: str, src: Operand) -> None:
        self._op = op
        self.has_axes = Rule(
            f"{op}.rank",
            (src.rank >= 3) & (src.rank <= 5),
            why=f"{src} needs a batch axis, a channel axis, and 1 to 3 spatial axes after them",
        )
        self.sizes = src.shape[2:].named("spatial_shape", given=self.has_axes)
        self._axes = (src.rank - 2).named("spatial_axes", given=self.has_axes)
        self.stride, self.dilation, self.pad_before, self.pad_after = (
            self.attribute(name, least) for name, least in _LEAST.items()
        )

    def attribute(self, name: str, least: int) -> Term:
        """A `PerAxis` attribute, which needs its rules `<name>-length` and `<name>-range`."""
        value, prefix = Attribute(name), f"{self._op}.{name.replace('_', '-')}"
        has_length = Rule(
            f"{prefix}-length",
            _has_one_for_each(value, self._axes),
            why=f"{name} is one integer, or a tuple with one for each spatial axis",
        )
        in_range = Rule(
            f"{prefix}-range",
            ascending(least, value, LONGEST),
            why=f"{name} must be at least {least} and below 2**31",
        )
        return value.named(name, given=(has_length, in_range))

    def window(self, sizes: Term) -> Term:
        """An operand's `sizes` as a window, which needs the rule `window-size`."""
        rule = Rule(
            f"{self._op}.window-size",
            ascending(1, sizes),
            why="the window needs at least one element along each axis",
        )
        return sizes.named("window", given=rule)

    def places(self, window: Term, ceil_mode: Term | None = None) -> Term:
        """The spatial shape of the result, which needs the rules `padded-size` and `window-fit`.

        Args:
            window: An int, or a tuple as long as `sizes`, that needs the rules that say so.
            ceil_mode: Where it holds, the last place may reach past the padding.
        """
        pads = self.pad_before, self.pad_after
        room = padded = _padded(self.sizes, *pads).named("padded_shape")
        places = sliding_size(self.sizes, window, self.stride, self.dilation, *pads)
        if ceil_mode is not None:
            room = _with_overhang(padded, self.stride, ceil_mode)
            places = _places(self.sizes, window, self.stride, self.dilation, *pads, ceil_mode)
        is_indexable = Rule(
            f"{self._op}.padded-size",
            ascending(padded, LONGEST),
            why="with its padding, a spatial axis must be shorter than 2**31",
            basis="limit",
        )
        fits = Rule(
            f"{self._op}.window-fit",
            ascending(_dilated(window, self.dilation).named("dilated_window"), room),
            why="the dilated window must fit in the padded input: pad more, or use a smaller one",
        )
        return places.named("window_places", given=(is_indexable, fits))


class Slide(NamedTuple):
    """One spatial axis. Tap k of place p is at `p * stride + k * dilation - pad_before`."""

    size: int
    window: int
    stride: int
    dilation: int
    pad_before: int
    pad_after: int

    @property
    def span(self) -> int:
        """The size of the dilated window."""
        return self.dilation * (self.window - 1) + 1


def slides(config: Any, sizes: Sequence[int], window: PerAxis) -> tuple[Slide, ...]:
    """Each spatial axis of an accepted config, given the spatial `sizes` of its input."""
    values = (window, *(getattr(config, name) for name in _LEAST))
    return tuple(map(Slide, sizes, *(per_axis(value, len(sizes)) for value in values)))


def needed(
    axes: Sequence[Slide], places: Sequence[slice]
) -> tuple[tuple[slice, ...], dict[str, tuple[int, ...]]]:
    """For `crop`: the part of the input that these places read, and the pads that go with it.

    The part is empty along an axis where they read only padding.
    """
    cuts, befores, afters = [], [], []
    for axis, place in zip(axes, places, strict=True):
        first = place.start * axis.stride - axis.pad_before
        end = (place.stop - 1) * axis.stride - axis.pad_before + axis.span
        end = max(first, min(end, axis.size + axis.pad_after))  # ceil mode reaches past the padding
        cuts.append(slice(*(min(max(at, 0), axis.size) for at in (first, end))))
        befores.append(min(end, 0) - min(first, 0))
        afters.append(max(end, axis.size) - max(first, axis.size))
    return tuple(cuts), {"pad_before": tuple(befores), "pad_after": tuple(afters)}


def draw_sliding(draw: Draw) -> tuple[tuple[int, ...], tuple[int, ...], dict[str, Any]]:
    """For `Cases.build`: spatial sizes, a window that fits in them, and the four attributes."""
    axes = [_draw_slide(draw) for _ in range(draw.choice((1, 2, 2, 2, 3)))]
    sizes, window, *values = zip(*reversed(axes), strict=True)  # the first drawn has the most room
    plain = (each[0] if len(set(each)) == 1 and draw.integer(0, 1) else each for each in values)
    return sizes, window, dict(zip(_LEAST, plain, strict=True))


def _draw_slide(draw: Draw) -> Slide:
    size, window = draw.size(), draw.choice((1, 2, 2, 3, 3, 3, 4, 5, 7))
    stride, dilation = draw.choice((1, 1, 1, 2, 2, 3, 5)), draw.choice((1, 1, 1, 1, 2, 3))
    before, after = (draw.choice((0, 0, 0, 1, 1, window // 2, window + 1)) for _ in range(2))
    window = max(1, min(window, (before + size + after - 1) // dilation + 1))
    return Slide(size, window, stride, dilation, before, max(after, 1 - before - size))


def same_padding(size: int, window: int, stride: int, dilation: int) -> int:
    """The padding of both ends together that gives `ceil(size / stride)` places."""
    return max(0, dilation * (window - 1) - (size - 1) % stride)
