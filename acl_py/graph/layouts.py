"""Layouts: channels go last around a convolution, and a result is made where it would be copied."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from acl_py.graph.steps import Step, Storage, View, users
from acl_py.tensor_info import TensorInfo
from acl_py.validate.roles import Role


class _Axis(NamedTuple):
    """Of a dense buffer, with its stride there and its stride in the buffer's new place."""

    size: int
    old: int
    new: int


def with_channels_last(steps: Sequence[Step], outside: Collection[Storage]) -> list[Step]:
    """The layout spreads from there through the steps that follow, as far as every view allows."""
    uses = users(steps)
    moved: dict[View, View] = {}
    for step in steps:
        follows = step.config.op not in ("matmul", "attention") and any(
            view in moved and moved[view].info.region.strides[1:2] == (1,) for view in step.inputs
        )
        for output in step.outputs:
            storage, shape = output.storage, output.storage.info.sizes
            if storage in outside or output in moved or not 3 <= len(shape) <= 5 or 0 in shape:
                continue
            if follows or any(_is_image(*use) for use in uses[storage]):
                channels, places = shape[1], math.prod(shape[2:])
                image = _Axis(shape[0], channels * places, channels * places)
                axes = image, _Axis(channels, places, 1), _Axis(places, 1, channels)
                moved |= _relocated([view for _, view in uses[storage]], axes, storage, 0)
    return [step.moved(moved) for step in steps]


def _is_image(step: Step, view: View) -> bool:
    return step.config.op.endswith("convolution") and view in (step.inputs[0], step.outputs[0])


def without_copies(steps: Sequence[Step], outside: Collection[Storage]) -> list[Step]:
    """A buffer that is copied whole moves to where the copy would put it, if rows stay rows.

    Parts of a buffer may then be read before others are written, so a later pass cannot take
    a buffer's first user for its only writer.
    """
    uses = users(steps)
    updated = {step.outputs[0].storage for step in steps if _is_in_place(step)}
    moved: dict[View, View] = {}
    gone = set()
    for step in reversed(steps):
        if step.config.op != "copy" or step.config.src.dtype != step.config.dst.dtype:
            continue
        (src,), (dst,) = step.inputs, step.outputs
        (writer, written), (last, _) = uses[src.storage][0], uses[src.storage][-1]
        if src.storage in outside or written not in writer.outputs or src in moved:
            continue
        # Were dst then updated, later readers of src would see that.
        is_safe = last is step or dst.storage not in updated
        storage, info = moved.get(dst, dst)
        if is_safe and (axes := _axes_of(src, info)):
            views = [view for _, view in uses[src.storage]]
            if found := _relocated(views, axes, storage, info.region.start):
                moved |= found
                gone.add(step)
                if dst.storage in updated:
                    updated.add(src.storage)
    return [step.moved(moved) for step in steps if step not in gone]


def _is_in_place(step: Step) -> bool:
    return Role.IN_PLACE in step.config.schema().roles.values()


def _axes_of(src: View, dst: TensorInfo) -> list[_Axis] | None:
    """Outermost first, if src is all of its buffer, and its rows are rows of dst."""
    if src.info.shape != dst.shape or not 0 < src.info.size == src.storage.info.size:
        return None
    axes, reach = list[_Axis](), 1
    for old, new, size in sorted(
        zip(src.info.region.strides, dst.region.strides, dst.sizes, strict=True)
    ):
        if size > 1:
            if old != reach or (reach == 1 and new != 1):
                return None
            joins = axes and new == axes[-1].size * axes[-1].new
            inner = axes.pop() if joins else _Axis(1, old, new)
            axes.append(inner._replace(size=inner.size * size))
            reach *= size
    return axes[::-1]


def _relocated(
    views: Sequence[View], axes: Sequence[_Axis], storage: Storage, start: int
) -> dict[View, View]:
    """Each view in the new place, or none if an axis of one runs through two of the buffer's."""
    found = {}
    for view in views:
        offset, shape, strides, _ = view.info.region
        first = [offset // axis.old % axis.size for axis in axes]
        reach, steps = [[at, at] for at in first], []
        for size, stride in zip(shape, strides, strict=True):
            at = next(at for at, axis in enumerate(axes) if stride % axis.old == 0)
            step = stride // axes[at].old
            reach[at][step > 0] += step * (size - 1)
            steps.append(step * axes[at].new)
        if any(low < 0 or high >= axis.size for (low, high), axis in zip(reach, axes, strict=True)):
            return {}
        offset = start + sum(at * axis.new for at, axis in zip(first, axes, strict=True))
        found[view] = View(
            storage, TensorInfo(shape, view.info.dtype, strides=steps, offset=offset)
        )
    return found
