"""Operators that keep the elements' order: views where the strides allow, and channel shuffles."""

import math
from collections import Counter
from collections.abc import Callable, Iterable

import attrs

from acl_py.kernels.shuffle_channels import ShuffleChannelsKernel
from acl_py.onnx import rules
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.values import Dim, Dims, Origin, Symbol, Value, plain, product, static


def reshaped(node: NodeLowering, source: Value, shape: Iterable[Dim | None]) -> Value:
    """The same elements in a shape that holds as many."""
    result = node.fresh(shape, source.dtype)
    if source.info.dynamic or result.info.dynamic or result.info.size == 0:
        return result
    if (info := source.info._reshaped(result.info.sizes)) is None:
        return reshaped(node, node.copy(source), result.dims)
    return Value(result.dims, info, source.storage)


def scalar(node: NodeLowering, source: Value, about: str) -> Value:
    node.require(rules.SCALAR, about, shape=source.info.shape)
    return reshaped(node, source, ())


def _reshape(node: NodeLowering, data: Value, shape: Value) -> Value:
    target, allowzero = node.numbers(shape, "shape"), node.flag("allowzero")
    node.require(rules.RESHAPE_TARGET, target=plain(target), rank=data.rank, allowzero=allowzero)
    if not allowzero:
        target = tuple(data.dims[at] if size == 0 else size for at, size in enumerate(target))
    have, want = _cancelled(data.dims, target), _cancelled(target, data.dims)
    node.require(rules.RESHAPE_SIZE, shape=plain(have), target=plain(want))
    if -1 in target:
        rest = _quotient(have, want)
        target = tuple(rest if size == -1 else size for size in target)
    result = _shuffled(node, data, target) or reshaped(node, data, target)
    return attrs.evolve(result, origin=Origin(node.node, data))


def _cancelled(dims: Dims, others: Dims) -> Dims:
    """`dims` with 1 for each symbol that `others` has too."""
    spare = Counter(other for other in others if isinstance(other, Symbol))
    kept: list[Dim] = []
    for dim in dims:
        shared = isinstance(dim, Symbol) and spare[dim] > 0
        kept.append(1 if shared else dim)
        if isinstance(dim, Symbol):
            spare[dim] -= 1
    return tuple(kept)


def _quotient(have: Dims, want: Dims) -> Dim:
    """The size that the -1 in `want` stands for."""
    symbols = [dim for dim in have if isinstance(dim, Symbol)]
    known = math.prod(dim for dim in have if isinstance(dim, int))
    divisor = -math.prod(static(want) or (0,))
    if divisor and not symbols:
        return known // divisor
    return symbols[0] if len(symbols) == 1 and known == divisor else Symbol()


def _shuffled(node: NodeLowering, data: Value, target: Dims) -> Value | None:
    """ShuffleChannels, if an axis was split in two, and the halves swapped, and are now joined.

    A dynamic size is taken to match. Each run traces its own sizes, and so decides for itself.
    """
    swap = data.origin
    if swap is None or swap.perm is None or (split := swap.source.origin) is None:
        return None
    moved = [at for at, axis in enumerate(swap.perm) if at != axis]
    if split.perm is not None or len(moved) != 2 or moved[1] != moved[0] + 1:
        return None
    source, halves, axis = split.source, swap.source.dims, moved[0]
    group = halves[axis]
    joined = (*halves[:axis], product(halves[axis : axis + 2]), *halves[axis + 2 :])
    if not isinstance(group, int) or group == 0 or not len(joined) == len(target) == source.rank:
        return None
    columns = zip(*map(plain, (source.dims, joined, target)), strict=True)
    if any(len(set(sizes) - {None}) > 1 for sizes in columns):
        return None
    if isinstance(channels := source.dims[axis], int) and channels % group:
        return None
    node.absorbed = (split.node, swap.node)
    node.is_kernel(ShuffleChannelsKernel, src="data")
    result = node.compute(ShuffleChannelsKernel, source, group=group, axis=axis)
    return result if static(target) and static(source.dims) else node.fresh(target, data.dtype)


def _flatten(node: NodeLowering, data: Value) -> Value:
    axis = node.attributes["axis"]
    node.require(rules.FLATTEN_AXIS, axis=axis, rank=data.rank)
    return reshaped(node, data, (product(data.dims[:axis]), product(data.dims[axis:])))


def given_axes(node: NodeLowering, given: Value | None) -> Dims | None:
    """In earlier operator sets they were an attribute."""
    given = given or node.listed("axes")
    return node.numbers(given, "axes") if given else None


def _squeeze(node: NodeLowering, data: Value, given: Value | None = None) -> Value:
    if (axes := given_axes(node, given)) is None:
        if data.info.dynamic:
            raise node.wait_for_rank("squeezed")
        return reshaped(node, data, [size for size in data.dims if size != 1])
    node.require(rules.AXES, axes=plain(axes), rank=data.rank)
    if (known := static(axes)) is None:
        return node.fresh([None] * (data.rank - len(axes)), data.dtype)
    squeezed = plain(data.dims[axis] for axis in known)
    node.require(rules.SQUEEZE_SIZES, squeezed=squeezed, ones=(1,) * len(known))
    gone = {axis % data.rank for axis in known}
    return reshaped(node, data, [size for at, size in enumerate(data.dims) if at not in gone])


def _unsqueeze(node: NodeLowering, data: Value, given: Value | None = None) -> Value:
    if given is not None and given.rank == 0:  # exporters write this, and ONNX Runtime takes it
        given = reshaped(node, given, [1])
    axes = given_axes(node, given) or ()
    rank = data.rank + len(axes)
    node.require(rules.RANK, rank=rank)
    node.require(rules.AXES, axes=plain(axes), rank=rank)
    if (known := static(axes)) is None:
        return node.fresh([None] * rank, data.dtype)
    added, sizes = {axis % rank for axis in known}, iter(data.dims)
    return reshaped(node, data, [1 if at in added else next(sizes) for at in range(rank)])


OPERATORS: dict[str, Callable[..., Value]] = {
    "Flatten": _flatten,
    "Reshape": _reshape,
    "Squeeze": _squeeze,
    "Unsqueeze": _unsqueeze,
}
