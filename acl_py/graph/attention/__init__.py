"""On a GPU, a small attention is one step, where its parts would each wait for a launch.

It reads queries and keys later than they did, so this pass must come before `without_copies`.
"""

import functools
import itertools
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, TypeAlias

from acl_py.graph.attention.kernel import AttentionKernel, can_run, saves_time
from acl_py.graph.chain import link_of, number_in
from acl_py.graph.steps import Step, Storage, View, sole_source, users
from acl_py.kernels.matmul import MatMulKernel
from acl_py.kernels.softmax.config import SoftmaxConfig
from acl_py.validate import DeviceInfo

_Source: TypeAlias = Callable[[View], Step | None]


class _Scaled(NamedTuple):
    """A view and a number, with the step that combines them if there is one."""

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
        if _is_plain_product(step) and (found := _ending_with(step, source)):
            whole, parts = found
            # One attention's result may be the next one's scores, and so be taken already.
            is_free = all(fused.get(part) is part for part in parts)
            if is_free and can_run(whole.config, device) and saves_time(whole.config, device):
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
    readings: list[tuple[View, View | None]] = [(softmax.inputs[0], None)]  # scores and mask
    if (adding := source(softmax.inputs[0])) and link_of(adding) == "add":
        readings = [*itertools.permutations(adding.inputs, 2)]
    for scores, mask in readings:
        divided = _before(scores, "divide", source)
        multiplied = _before(divided.view, "multiply", source)
        first = source(multiplied.view)
        if first and _is_plain_product(first) and scores.info.shape == shape:
            queries, keys = (_before(each, "multiply", source) for each in first.inputs)
            parts = [*queries.steps, *keys.steps, first, *multiplied.steps, *divided.steps]
            parts += [adding, softmax] if adding and mask else [softmax]
            views = {"queries": queries.view, "keys": keys.view, "values": values}
            how: dict[str, object] = {
                "query_factor": queries.number,
                "key_factor": keys.number,
                "factor": multiplied.number,
                "divisor": divided.number,
                "zeroes_nan": config._zeroes_nan,
            }
            if mask:
                views["mask"] = mask
            else:
                how["mask"] = None
            origins = (origin for part in (*parts, last) for origin in part.origins)
            return Step.of(AttentionKernel, views | {"dst": last.outputs[0]}, how, origins), parts
    return None


def _is_plain_product(step: Step) -> bool:
    config = step.config
    if step.kind is not MatMulKernel or config.bias or config.epilogue or not config.dst.size:
        return False
    return bool(config.dst.dtype == "float32" and min(config.lhs.rank, config.rhs.rank) > 1)


def _before(view: View, operation: str, source: _Source) -> _Scaled:
    """What it was before that operation with a number."""
    if (step := source(view)) and link_of(step) == operation:
        left, right = step.inputs
        for x, by in [(left, right), (right, left)] if operation == "multiply" else [(left, right)]:
            if (number := number_in(by)) is not None and x.info.shape == view.info.shape:
                return _Scaled(x, number, (step,))
    return _Scaled(view)
