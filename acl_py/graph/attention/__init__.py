"""On a GPU, a small attention is one step, where its parts would each wait for a launch."""

import functools
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, TypeAlias

from acl_py.graph.attention.kernel import AttentionKernel, is_worthwhile
from acl_py.graph.chain import link_of, number_in
from acl_py.graph.steps import Step, Storage, View, sole_source, users
from acl_py.kernels.matmul import MatMulKernel
from acl_py.kernels.softmax.config import SoftmaxConfig
from acl_py.validate import DeviceInfo

_Source: TypeAlias = Callable[[View], Step | None]


class _Scaled(NamedTuple):
    """A view and a number, with the step that combines them unless that is 1."""

    view: View
    number: float = 1.0
    steps: tuple[Step, ...] = ()


def with_attention(
    steps: Sequence[Step], outside: Collection[Storage], device: DeviceInfo
) -> list[Step]:
    source = functools.partial(sole_source, uses=users(steps), outside=outside)
    fused: dict[Step, Step] = {}
    for step in steps:
        fused[step] = step
        found = _ending_with(step, source) if _is_plain_product(step) else None
        if found and is_worthwhile(found[0].config, device):
            whole, parts = found
            # One attention's result may be the next one's scores, and so be taken already.
            if all(fused.get(part) is part for part in parts):
                fused[step] = whole
                for part in parts:
                    del fused[part]
    return list(fused.values())


def _ending_with(last: Step, source: _Source) -> tuple[Step, list[Step]] | None:
    """The step for the attention whose second product this is, and its earlier parts."""
    weights, values = last.inputs
    softmax = source(weights)
    if not (softmax and isinstance(config := softmax.config, SoftmaxConfig)) or config.log:
        return None
    shape = weights.info.shape
    if config.axis not in (-1, len(shape) - 1) or shape[:-1] != last.config.dst.shape[:-1]:
        return None
    adding = source(softmax.inputs[0])
    if adding is None or link_of(adding) != "add":
        adding = None
    for scores, *mask in (adding.inputs, adding.inputs[::-1]) if adding else [softmax.inputs]:
        divided = _before(scores, "divide", source)
        multiplied = _before(divided.view, "multiply", source)
        first = source(multiplied.view)
        if first and _is_plain_product(first) and scores.info.shape == shape:
            queries, keys = (_before(each, "multiply", source) for each in first.inputs)
            scaled = queries, keys, multiplied, divided
            parts = [*queries.steps, *keys.steps, first, *multiplied.steps, *divided.steps]
            parts += filter(None, (adding, softmax))
            views = {"queries": queries.view, "keys": keys.view, "values": values}
            views |= {"dst": last.outputs[0], **dict(zip(["mask"], mask, strict=False))}
            how = {"numbers": [each.number for each in scaled], "zeroes_nan": config._zeroes_nan}
            absent = {} if mask else {"mask": None}
            origins = (origin for part in (*parts, last) for origin in part.origins)
            return Step.of(AttentionKernel, views, how | absent, origins), parts
    return None


def _is_plain_product(step: Step) -> bool:
    config = step.config
    if step.kind is not MatMulKernel or config.bias or config.epilogue:
        return False
    return bool(config.dst.dtype == "float32" and min(config.lhs.rank, config.rhs.rank) > 1)


def _before(view: View, operation: str, source: _Source) -> _Scaled:
    """What it was before that operation with a number."""
    if (step := source(view)) and link_of(step) == operation:
        for x, by in [step.inputs, *[step.inputs[::-1]] * (operation == "multiply")]:
            if (number := number_in(by)) is not None and x.info.shape == view.info.shape:
                return _Scaled(x, number, (step,))
    return _Scaled(view)
