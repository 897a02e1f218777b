"""Small edits of a configuration, which know nothing of its operator or its rules."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from acl_py.dtypes import ALL
from acl_py.tensor_info import LAYOUTS, MAX_RANK, TensorInfo
from acl_py.testing import signature
from acl_py.testing.generate.draw import Choices
from acl_py.validate import Config

_HUGE = (2**7, 2**8, 2**11, 2**15, 2**16, 2**24, 2**31, 2**32, 2**40)
_NONSENSE = ("bogus", None, 1.5, True, 0, 1, -1)

Changes = dict[str, Any]


def edited(config: Config, draw: Choices) -> Config:
    """One edit, which may or may not break a rule. Where it cannot be made, `config` itself."""
    name = draw.choice(list(config.operands))
    edit = _stretch if draw.one_in(60) else draw.choice(_EDITS)
    try:
        changes = edit(config, name, draw)
    except ValueError:  # no TensorInfo is that large
        return config
    return config.replace(**changes)


def listed_edits(config: Config) -> Iterator[Config]:
    """Each change of a layout, an attribute or all operands of one dtype, and each omission."""
    infos = config.operands
    for old in dict.fromkeys(info.dtype for info in infos.values()):
        for new in ALL:
            with contextlib.suppress(ValueError):  # no TensorInfo is that large
                alike = {
                    n: info.replace(dtype=new) for n, info in infos.items() if info.dtype == old
                }
                yield config.replace(**alike)
    for (name, info), layout in itertools.product(infos.items(), LAYOUTS.values()):
        if len(layout) == info.rank and info.layout is not None:
            yield config.replace(**{name: info.replace(layout=layout)})
    omissible = config.schema().omissible
    yield from (config.replace(**{name: None}) for name in infos if name in omissible)
    for name, values in signature.listed_attributes(config).items():
        yield from (config.replace(**{name: value}) for value in (*values, *_NONSENSE))


def _reshaped(info: TensorInfo, shape: list[int]) -> TensorInfo:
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
    odds = draw.choice((1, 1, 3, 60))
    return {n: info for n, info in config.operands.items() if n == name or not draw.one_in(odds)}


def resize(config: Config, name: str, draw: Choices) -> Changes:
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
            changes[other] = _reshaped(info, sizes)
    return changes


def _rerank(config: Config, name: str, draw: Choices) -> Changes:
    rank = config.operands[name].rank
    at, from_end = draw.choice((0, draw.integer(0, rank))), draw.one_in(2)
    added = draw.choice(([1], [2], [], []))
    changes = {}
    for other, info in _some(config, name, draw).items():
        sizes = list(info.sizes[:: -1 if from_end else 1])
        sizes[at : at + (not added)] = added
        changes[other] = _reshaped(info, sizes[:: -1 if from_end else 1][:MAX_RANK])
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
    """A broadcast view with nearly as many elements as can be counted, and outputs inferred."""
    info = config.operands[name]
    if not info.rank or not info.size or not (inferred := signature.inferable(config)):
        return {}
    sizes = list(info.sizes)
    sizes[draw.integer(0, info.rank - 1)] *= 2**62 // info.size or 1
    return {name: TensorInfo(sizes, info.dtype, strides=[0] * info.rank)} | dict.fromkeys(inferred)


def _set_attribute(config: Config, name: str, draw: Choices) -> Changes:
    if not config.attributes:
        return {}
    # A tuple can go wrong in more ways than a single value can.
    tuples = [each for each, value in config.attributes.items() if isinstance(value, tuple)]
    attribute, info = draw.choice([*config.attributes, *tuples * 3]), config.operands[name]
    if draw.one_in(5):
        return {attribute: draw.choice(_NONSENSE)}
    near = draw.choice((0, info.rank, -info.rank, *info.sizes, draw.choice(_HUGE)))
    return {attribute: signature.draw_attribute(config, attribute, near, draw)}


def _toggle_outputs(config: Config, name: str, draw: Choices) -> Changes:
    """Leave the outputs to be inferred, or write down those that would be."""
    given, resolved = config.operands, config.resolved().operands
    return {n: None if n in given else resolved.get(n) for n in signature.inferable(config)}


_EDITS: tuple[Callable[[Config, str, Choices], Changes], ...] = (
    *(resize, resize, resize, _rerank, _rerank, _retype, _retype),
    *(_rearrange, _set_attribute, _set_attribute, _toggle_outputs),
)
