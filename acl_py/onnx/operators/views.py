"""Operators that pick or repeat elements of their input, and copy nothing."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import attrs

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import broadcast_to
from acl_py.onnx import rules, symbols
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.values import Dim, Dims, Origin, Value, plain, static, symbolic
from acl_py.tensor_info import Shape, TensorInfo
from acl_py.validate import broadcast

_TO_THE_END = 2**63 - 1
_EXPANDED = broadcast(rules.shape, rules.target)


def stretched(node: NodeLowering, source: Value, shape: Iterable[Dim | None]) -> Value:
    def placed(info: TensorInfo, sizes: tuple[int, ...]) -> TensorInfo:
        start, _, strides, _ = broadcast_to(info.region, sizes)
        return TensorInfo(sizes, info.dtype, strides=strides, offset=start)

    return node.view(source, shape, placed)


def cut(node: NodeLowering, source: Value, picks: Mapping[int, range | None]) -> Value:
    """These positions of these axes. None stands for positions that are not known yet."""
    shape: list[Dim | None] = list(source.dims)
    key = [slice(None)] * source.rank
    for axis, pick in picks.items():
        shape[axis] = None if pick is None else len(pick)
        if pick is not None:
            key[axis] = slice(pick.start, pick.stop if pick.stop >= 0 else None, pick.step)
    return node.view(source, shape, lambda info, _: info.view(tuple(key)))


def transposed(node: NodeLowering, data: Value, perm: Sequence[int]) -> Value:
    return node.view(data, [data.dims[at] for at in perm], lambda info, _: info.transpose(perm))


def _transpose(node: NodeLowering, data: Value) -> Value:
    perm = tuple(node.attributes.get("perm", reversed(range(data.rank))))
    node.require(rules.LENGTHS, "perm", lengths=(len(perm), data.rank))
    node.require(rules.AXES, "perm", axes=perm, rank=data.rank)
    perm = tuple(axis % data.rank for axis in perm)
    return attrs.evolve(transposed(node, data, perm), origin=Origin(node.node, data, perm))


def _expand(node: NodeLowering, data: Value, shape: Value) -> Value:
    target = node.numbers(shape, "shape")
    node.require(rules.SIZES, "shape", target=plain(target))

    def scope(shape: Shape, target: Shape) -> dict[str, Any]:
        return {"shape": shape, "target": target}

    def infer(*shapes: Shape) -> Any:
        return _EXPANDED.evaluate(scope(*shapes))

    node.compare(rules.EXPAND_SHAPE, scope, data.dims, target)
    dims = symbols.carried(infer(data.info.shape, plain(target)), infer, [data.dims, target])
    return stretched(node, data, dims)


def _slice(
    node: NodeLowering,
    data: Value,
    starts: Value | None = None,
    ends: Value | None = None,
    axes: Value | None = None,
    steps: Value | None = None,
) -> Value:
    if starts is None or ends is None:  # before operator set 10 they were attributes
        starts, ends, axes = (node.listed(name) for name in ("starts", "ends", "axes"))
        assert starts
        assert ends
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


def _split(node: NodeLowering, data: Value, given: Value | None = None) -> tuple[Value, ...]:
    axis, count = node.axis(data.rank), len(node.node.outputs)
    whole, parts = data.dims[axis], node.attributes.get("num_outputs", count)
    node.require(rules.OUTPUT_COUNT, count=count, expected=parts)
    sizes: Dims
    if (given := given or node.listed("split")) is not None:
        sizes = node.vector(given, "split", count)
    elif isinstance(whole, int):
        if node.version < 18:
            node.require(rules.DIVIDES, "axis", parts=count, shape=(whole,))
        each = ceildiv(whole, count)
        sizes = (*[each] * (count - 1), whole - each * (count - 1))
    else:
        sizes = symbolic([None] * count)
    node.require(rules.SPLIT_SIZES, target=plain(sizes), shape=plain([whole]), count=count)
    if (known := static(sizes)) is None:
        return tuple(cut(node, data, {axis: None}) for _ in sizes)
    edges = itertools.pairwise(itertools.accumulate(known, initial=0))
    return tuple(cut(node, data, {axis: range(*pair)}) for pair in edges)


OPERATORS: dict[str, Callable[..., Value | tuple[Value, ...]]] = {
    "Expand": _expand,
    "Identity": lambda node, data: data,
    "Slice": _slice,
    "Split": _split,
    "Transpose": _transpose,
}
