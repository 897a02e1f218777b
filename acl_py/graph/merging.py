"""Steps that do the same work, or the same to neighbouring parts of a buffer, become one."""

import itertools
from collections import Counter
from collections.abc import Collection, Sequence

from acl_py.graph.steps import Step, Storage, View
from acl_py.kernels.copy import CopyKernel
from acl_py.tensor_info import MAX_RANK, TensorInfo

_FURTHEST = 256  # steps that a copy may pass, so that the time to check them stays linear


def without_repeats(steps: Sequence[Step], outside: Collection[Storage]) -> list[Step]:
    """Exporters write out an attention mask again for every layer, each with its own scalars."""
    writes = Counter(storage for step in steps for storage, _ in step.outputs)
    firsts: dict[tuple[object, ...], Step] = {}
    same: dict[Storage, Storage] = {}
    kept = []
    for step in steps:
        if not same.keys().isdisjoint(step.storages.values()):
            storages = {name: same.get(at, at) for name, at in step.storages.items()}
            step = Step(step.kind, step.config, storages, step.origins)
        first, made = step, [storage for storage, _ in step.outputs]
        if all(writes[storage] == 1 and storage not in outside for storage in made):
            key = (step.config, *map(_identity, step.inputs), *(storage.info for storage in made))
            first = firsts.setdefault(key, step)
        if first is step:
            kept.append(step)
        else:
            same.update(zip(made, (storage for storage, _ in first.outputs), strict=True))
    return kept


def _identity(view: View) -> object:
    data = view.storage.data
    return data.tobytes() if data is not None and data.size == 1 else view.storage


def with_stacked_copies(steps: Sequence[Step]) -> list[Step]:
    """Evenly spaced copies between two buffers, such as a cache's layers, go with the first."""
    stacks: list[list[Step]] = []
    latest: dict[tuple[object, ...], int] = {}  # the stack that a copy may join
    written: dict[Storage, int] = {}  # the last stack to write each buffer
    for step in steps:
        at = len(stacks)
        if step.kind is CopyKernel and step.config.src.rank == step.config.dst.rank < MAX_RANK:
            key = tuple((s, i.dtype, i.region[1:]) for s, i in step.views.values())
            first = latest.get(key, -1)
            if first > written.get(step.storages["src"], -1) and _may_join(step, stacks, first):
                at = first
            latest[key] = at
        if at == len(stacks):
            stacks.append([])
        stacks[at].append(step)
        for storage, _ in step.outputs:
            written[storage] = max(at, written.get(storage, at))
    return [_stacked(stack) if len(stack) > 1 else stack[0] for stack in stacks]


def _may_join(copy: Step, stacks: Sequence[Sequence[Step]], first: int) -> bool:
    """If it is one more step on, and passes no other use of what it writes."""
    stack, ((storage, info),) = stacks[first], copy.outputs
    if len(stack) > 1 and _apart(stack[-1], copy) != _apart(*stack[:2]):
        return False
    # Of its own stack, the first stands for the rest, which it has been tried against.
    later = itertools.chain(*stacks[first + 1 : first + _FURTHEST])
    passed = [stack[0], *itertools.islice(later, _FURTHEST)]
    views = (view for step in passed for view in step.views.values() if view.storage is storage)
    return len(passed) < _FURTHEST and not any(v.info.region.meets(info.region) for v in views)


def _apart(first: Step, second: Step) -> list[int]:
    pairs = zip(first.views.values(), second.views.values(), strict=True)
    return [two.info.region.start - one.info.region.start for one, two in pairs]


def _stacked(copies: Sequence[Step]) -> Step:
    views = {}
    for (name, (storage, info)), apart in zip(
        copies[0].views.items(), _apart(*copies[:2]), strict=True
    ):
        start, shape, strides, _ = info.region
        stack = TensorInfo(
            (len(copies), *shape), info.dtype, strides=(apart, *strides), offset=start
        )
        views[name] = View(storage, stack)
    origins = (origin for copy in copies for origin in copy.origins)
    return Step.of(CopyKernel, views, copies[0].config.attributes, origins)
