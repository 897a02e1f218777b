"""Making a failing case smaller. Dtypes stay as they are, so that little is compiled."""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import attrs
import numpy as np

from acl_py.tensor_info import TensorInfo
from acl_py.testing.case import Case, Failure
from acl_py.testing.data import bits
from acl_py.testing.mutations import reshaped
from acl_py.validate import DeviceInfo
from acl_py.window import Window


def shrink(failure: Failure, check: Callable[[Case], object], device: DeviceInfo) -> Failure:
    """The simplest case found on which `check` fails in the same way."""
    budget, improved = 30 if device.simulator else 600, True  # checks
    while improved:
        improved = False
        for simplify in (_options, _sizes, _axes, _arrangements, _attributes, _values):
            passed = 0  # candidates that passed once are not worth trying first again
            while budget:
                candidate = next(itertools.islice(simplify(failure.case), passed, None), None)
                if candidate is None:
                    break
                budget, passed = budget - 1, passed + 1
                try:
                    check(candidate)
                except Failure as found:
                    if found.signature == failure.signature:
                        failure, improved, passed = found, True, passed - 1
    return failure


def _options(case: Case) -> Iterator[Case]:
    for field in attrs.fields(Case)[3:]:
        if getattr(case, field.name) != field.default:
            change: dict[str, Any] = {field.name: field.default}
            yield attrs.evolve(case, **change)
    for at in range(len(case.hidden)):
        yield attrs.evolve(case, hidden=case.hidden[:at] + case.hidden[at + 1 :])


def _attributes(case: Case) -> Iterator[Case]:
    config = case.config
    defaults = {name: domain.default for name, domain in config.schema().attributes.items()}
    for name, default in (defaults | {"profile": None}).items():
        if default is not attrs.NOTHING and getattr(config, name) != default:
            yield attrs.evolve(case, config=config.replace(**{name: default}))


def _arrangements(case: Case) -> Iterator[Case]:
    for name, info in case.config.operands.items():
        simpler = [TensorInfo(info.shape, info.dtype)]
        if info.layout is not None:
            simpler += [info.replace(offset=0), info.replace(layout=None)]
            pads = info.padding or ()
            simpler += [
                info.replace(padding=(*pads[:axis], (0, 0), *pads[axis + 1 :]))
                for axis in range(info.rank)
            ]
        for other in dict.fromkeys(simpler):
            if other != info:
                yield attrs.evolve(case, config=case.config.replace(**{name: other}))


def _sizes(case: Case) -> Iterator[Case]:
    """Cut every axis of one size, or those of them that line up, keeping either end."""
    infos = case.config.operands
    axes = [(name, axis) for name, info in infos.items() for axis in range(info.rank)]
    for size in sorted({n for info in infos.values() for n in info.sizes if n > 1}, reverse=True):
        equal = tuple((name, axis) for name, axis in axes if infos[name].shape[axis] == size)
        groups = [equal, *_lined_up(equal, infos)]
        lengths = dict.fromkeys((1, 2, size // 2, size - size // 8, size - 1))
        for group, length in itertools.product(dict.fromkeys(groups), lengths):
            if length < size:
                yield from _cut(case, group, slice(length))
                if case.data is not None:
                    yield from _cut(case, group, slice(size - length, size))


def _axes(case: Case) -> Iterator[Case]:
    """Drop axes of size 1."""
    infos = case.config.operands
    ones = tuple(
        (n, a) for n, info in infos.items() for a in range(info.rank) if info.shape[a] == 1
    )
    for group in dict.fromkeys(_lined_up(ones, infos)):
        yield from _cut(attrs.evolve(case, hidden=(), window=None), group, 0)


Axes = tuple[tuple[str, int], ...]


def _lined_up(axes: Axes, infos: Mapping[str, TensorInfo]) -> Iterator[Axes]:
    """For each axis: those as far from the front, those as far from the end, and itself."""
    for name, axis in axes:
        front = tuple((n, a) for n, a in axes if a == axis)
        end = tuple((n, a) for n, a in axes if a - infos[n].rank == axis - infos[name].rank)
        for group in (front, end):
            yield group
            yield from itertools.combinations(group, 2)
        yield ((name, axis),)


def _cut(case: Case, axes: Axes, part: slice | int) -> Iterator[Case]:
    infos, data = case.config.operands, dict(case.data or {})
    for name, info in infos.items():
        key: Any = tuple(part if (name, a) in axes else slice(None) for a in range(info.rank))
        view = info.view(key)
        infos[name] = view if info.layout is None else reshaped(info, list(view.sizes))
        if name in data:
            data[name] = np.array(data[name][key])
    config, window = case.config.replace(**infos), case.window
    with contextlib.suppress(KeyError, ValueError):  # no dst, or one of another rank
        if window is not None:
            pairs = zip(window, config.resolved().operands["dst"].sizes, strict=True)
            window = Window((min(a.start, n), min(a.end or 0, n), a.step) for a, n in pairs)
        yield attrs.evolve(case, config=config, data=data or None, window=window)


def _values(case: Case) -> Iterator[Case]:
    """Set all of an operand to zero, then each half, and so on down to sixteenths."""
    for name, array in (case.data or {}).items():
        for length in dict.fromkeys(math.ceil(array.size / 2**n) for n in range(5)):
            for start in range(0, array.size, length or 1):
                flat = array.flatten()
                if bits(flat)[start : start + length].any():
                    flat[start : start + length] = 0
                    data = {**(case.data or {}), name: flat.reshape(array.shape)}
                    yield attrs.evolve(case, data=data)
