"""Operators that pick or repeat elements of their input, and copy nothing."""

from collections.abc import Callable, Iterable, Mapping

import attrs

from acl_py.kernels.addressing import broadcast_to
from acl_py.onnx import rules
from acl_py.onnx.lowering import Lowering
from acl_py.onnx.values import Dim, Origin, Value, plain, static
from acl_py.tensor_info import TensorInfo
from acl_py.validate import broadcast

_TO_THE_END = 2**63 - 1
_EXPANDED = broadcast(rules.shape, rules.target)


def stretched(node: Lowering, source: Value, shape: Iterable[Dim | None]) -> Value:
    def placed(info: TensorInfo, sizes: tuple[int, ...]) -> TensorInfo:
        start, _, strides, _ = broadcast_to(info.region, sizes)
        return TensorInfo(sizes, info.dtype, strides=strides, offset=start)

    return node.view(source, shape, placed)


def cut(node: Lowering, source: Value, picks: Mapping[int, range | None]) -> Value:
    """These positions of these axes. None stands for positions that are not known yet."""
    shape: list[Dim | None] = list(source.dims)
    key = [slice(None)] * source.rank
    for axis, pick in picks.items():
        shape[axis] = None if pick is None else len(pick)
        if pick is not None:
            key[axis] = slice(pick.start, pick.stop if pick.stop >= 0 else None, pick.step)
    return node.view(source, shape, lambda info, _: info.view(tuple(key)))


def _transpose(node: Lowering, data: Value) -> Value:
    perm = tuple(node.attributes.get("perm", reversed(range(data.rank))))
    node.require(rules.LENGTHS, "perm", lengths=(len(perm), data.rank))
    node.require(rules.AXES, "perm", axes=perm, rank=data.rank)
    perm = tuple(axis % data.rank for axis in perm)
    result = node.view(data, [data.dims[at] for at in perm], lambda info, _: info.transpose(perm))
    return attrs.evolve(result, origin=Origin(node.node, data, perm))


def _expand(node: Lowering, data: Value, shape: Value) -> Value:
    target = plain(node.numbers(shape, "shape"))
    node.require(rules.SIZES, "shape", target=target)
    node.require(rules.EXPAND_SHAPE, shape=data.info.shape, target=target)
    return stretched(node, data, _EXPANDED.evaluate({"shape": data.info.shape, "target": target}))


def _slice(
    node: Lowering,
    data: Value,
    starts: Value,
    ends: Value,
    axes: Value | None = None,
    steps: Value | None = None,
) -> Value:
    first, last = node.numbers(starts, "starts"), node.numbers(ends, "ends")
    along = tuple(range(len(first))) if axes is None else node.numbers(axes, "axes")
    by = (1,) * len(first) if steps is None else node.numbers(steps, "steps")
    lengths = tuple(map(len, (first, last, along, by)))
    node.require(rules.LENGTHS, "starts, ends, axes, steps", lengths=lengths)
    node.require(rules.AXES, axes=plain(along), rank=data.rank)
    node.require(rules.SLICE_STEPS, steps=plain(by))
    if (known_axes := static(along)) is None:
        return cut(node, data, dict.fromkeys(range(data.rank)))
    picks = {}
    for axis, *bounds in zip(known_axes, first, last, by, strict=True):
        if bounds != [0, _TO_THE_END, 1]:
            known = static((data.dims[axis], *bounds))
            picks[axis] = None if known is None else _positions(*known)
    return cut(node, data, picks)


def _positions(size: int, start: int, end: int, step: int) -> range:
    """Unlike Python, ONNX starts a backward slice at 0 if its start lies before the axis."""
    start, end = (at + size if at < 0 else at for at in (start, end))
    if step > 0:
        return range(min(max(start, 0), size), min(max(end, 0), size), step)
    return range(min(max(start, 0), size - 1), min(max(end, -1), size - 1), step)


OPERATORS: dict[str, Callable[..., Value]] = {
    "Expand": _expand,
    "Identity": lambda node, data: data,
    "Slice": _slice,
    "Transpose": _transpose,
}
