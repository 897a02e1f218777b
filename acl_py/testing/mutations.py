"""Small edits of a configuration, which know nothing of its operator or its rules."""

from collections.abc import Callable
from typing import Any

from acl_py.dtypes import ALL
from acl_py.tensor_info import MAX_RANK, TensorInfo
from acl_py.testing.choices import Choices
from acl_py.validate import Config

_HUGE = (2**7, 2**8, 2**11, 2**15, 2**16, 2**24, 2**31, 2**32, 2**40)
_NONSENSE = ("bogus", None, 1.5, True, 0, 1, -1)

Changes = dict[str, Any]


def mutated(config: Config, draw: Choices) -> Config:
    """One edit, which may or may not break a rule. Where it cannot be made, `config` itself."""
    name = draw.choice(list(config.operands))
    edit = _stretch if draw.one_in(60) else draw.choice(_EDITS)
    try:
        changes = edit(config, name, draw)
    except ValueError:  # no TensorInfo is that large
        return config
    return config.replace(**changes)


def reshaped(info: TensorInfo, shape: list[int]) -> TensorInfo:
    """Another shape, with the padding and layout where they still apply."""
    if len(shape) == info.rank and info.layout is not None:
        return info.replace(shape=shape)
    return TensorInfo(shape, info.dtype)


def _another_size(size: int, draw: Choices) -> int:
    if draw.one_in(6):
        return draw.choice(_HUGE) + draw.choice((0, 1, -1))
    return draw.choice((size + 1, max(size - 1, 0), 1, 1, 0, 2, 2 * size, draw.integer(0, 9)))


def _some(config: Config, name: str, draw: Choices) -> dict[str, TensorInfo]:
    """The named operand, and none, most or all of the others."""
    odds = draw.choice((1, 1, 3, 1000))
    return {n: info for n, info in config.operands.items() if n == name or not draw.one_in(odds)}


def _resize(config: Config, name: str, draw: Choices) -> Changes:
    """One size, and perhaps those of other operands that line up with it and equal it."""
    shape = config.operands[name].sizes
    if not shape:
        return {}
    axis = draw.integer(0, len(shape) - 1)
    size, at = _another_size(shape[axis], draw), axis - len(shape) * draw.one_in(2)
    changes = {}
    for other, info in _some(config, name, draw).items():
        sizes = list(info.sizes)
        if -len(sizes) <= at < len(sizes) and sizes[at] == shape[axis]:
            sizes[at] = size
            changes[other] = reshaped(info, sizes)
    return changes


def _rerank(config: Config, name: str, draw: Choices) -> Changes:
    rank = config.operands[name].rank
    at, from_end = draw.choice((0, draw.integer(0, rank))), draw.one_in(2)
    added = draw.choice(([1], [2], [], []))
    changes = {}
    for other, info in _some(config, name, draw).items():
        sizes = list(info.sizes[:: -1 if from_end else 1])
        sizes[at : at + (not added)] = added
        changes[other] = reshaped(info, sizes[:: -1 if from_end else 1][:MAX_RANK])
    return changes


def _retype(config: Config, name: str, draw: Choices) -> Changes:
    old, new = config.operands[name].dtype, draw.choice(ALL)
    chosen = _some(config, name, draw).items()
    return {other: info.replace(dtype=new) for other, info in chosen if info.dtype == old}


def _rearrange(config: Config, name: str, draw: Choices) -> Changes:
    info = config.operands[name]
    dense = TensorInfo(info.shape, info.dtype)
    if info.rank and draw.one_in(6):  # two elements at one address
        strides = list(dense.region.strides)
        strides[draw.integer(0, info.rank - 1)] = draw.choice((0, 1))
        return {name: dense.replace(strides=strides)}
    return {name: draw.arranged(dense, broadcast=True)}


def _stretch(config: Config, name: str, draw: Choices) -> Changes:
    """A broadcast view with nearly as many elements as can be counted, and dst left to infer."""
    info = config.operands[name]
    if not info.rank or not info.size or config.inferred_dst is None:
        return {}
    sizes = list(info.sizes)
    sizes[draw.integer(0, info.rank - 1)] *= 2**62 // info.size or 1
    return {name: TensorInfo(sizes, info.dtype, strides=[0] * info.rank), "dst": None}


def _set_attribute(config: Config, name: str, draw: Choices) -> Changes:
    domains = list(config.schema().attributes.values())
    if not domains:
        return {}
    domain = draw.choice(domains)
    if draw.one_in(5):
        return {domain.name: draw.choice(_NONSENSE)}
    if domain.integers and not (domain.choices and draw.one_in(2)):
        info = config.operands[name]
        near = draw.choice((0, info.rank, -info.rank, *info.sizes, draw.choice(_HUGE)))
        return {domain.name: near + draw.choice((0, 1, -1))}
    return {domain.name: draw.choice(domain.choices)}


def _toggle_dst(config: Config, name: str, draw: Choices) -> Changes:
    """Leave dst to be inferred, or write down the one that would be."""
    if config.inferred_dst is None:
        return {}
    return {"dst": None if "dst" in config.operands else config.resolved().operands.get("dst")}


_EDITS: tuple[Callable[[Config, str, Choices], Changes], ...] = (
    *(_resize, _resize, _resize, _rerank, _rerank, _retype, _retype),
    *(_rearrange, _set_attribute, _set_attribute, _toggle_dst),
)
