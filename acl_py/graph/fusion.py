"""Fusion: a step whose result only the next needs does that one's work too, and stores nothing."""

import math
from collections.abc import Collection, Sequence

from acl_py.graph.chain import chained, epilogue_of, link_of, replacing_nan, runs_on
from acl_py.graph.masked_softmax import MaskedSoftmaxKernel
from acl_py.graph.steps import Step, Storage, sole_source, users
from acl_py.kernels.softmax import SoftmaxKernel
from acl_py.validate import DeviceInfo


def with_epilogues(steps: Sequence[Step], outside: Collection[Storage]) -> list[Step]:
    """Products take on the addition and the activation that follow them.

    Args:
        outside: The buffers that others read or write too.
    """
    uses = users(steps)
    fused: dict[Step, Step] = {}  # each in the place of the last of its parts
    for step in steps:
        fused[step] = step
        for view in step.inputs if link_of(step) else ():
            if (writer := sole_source(view, uses, outside)) is None or writer is step:
                continue
            if view.info.shape == step.config.dst.shape and (both := _joined(fused[writer], step)):
                del fused[writer]
                fused[step] = both
                break
    return list(fused.values())


def _joined(product: Step, step: Step) -> Step | None:
    how, views = product.config.attributes, dict(product.views)
    if how.get("epilogue", ...) is not None:
        return None
    if link_of(step) == "activate":
        how["epilogue"] = epilogue_of(step)
    elif link_of(step) == "add" and product.config.op == "matmul" and "bias" not in views:
        if views["dst"].info.dtype == "float16":  # a bias is added before the sum is rounded
            return None
        (views["bias"],) = set(step.inputs) - {views["dst"]}
    else:
        return None
    (views["dst"],) = step.outputs
    return Step.of(product.kind, views, how, product.origins + step.origins)


def without_nan_masks(
    steps: Sequence[Step], outside: Collection[Storage], device: DeviceInfo
) -> list[Step]:
    """`where(isnan(x), number, x)`, which follows an exported attention's softmax, is one step.

    If that number is 0, and nothing else reads x, the softmax is that step.
    """
    if not any(map(_is_nan_test, steps)):
        return list(steps)
    uses, fused = users(steps), dict[Step, Step]()
    for step in steps:
        fused[step] = step
        test = sole_source(step.inputs[0], uses, outside) if step.config.op == "where" else None
        if not (test and _is_nan_test(test)):
            continue
        if (both := replacing_nan(test, step)) and runs_on(both.config, device):
            del fused[test]
            fused[step] = both
            (x,), (writer, _) = test.inputs, uses[test.storages["src"]][0]
            is_own = x.storage not in outside and len(uses[x.storage]) == 3
            if is_own and writer.kind is SoftmaxKernel and (masked := _masked(writer, both)):
                del fused[writer]
                fused[step] = masked
    return list(fused.values())


def _is_nan_test(step: Step) -> bool:
    return bool(step.config.op == "unary" and step.config.operation == "isnan")


def _masked(softmax: Step, mask: Step) -> Step | None:
    (number,), (dst,) = mask.config.numbers, mask.outputs
    is_next = softmax.outputs == mask.inputs and softmax.config.dst.shape == dst.info.shape
    if not is_next or number or math.copysign(1, number) < 0:
        return None
    views, how = {**softmax.views, "dst": dst}, softmax.config.attributes
    return Step.of(MaskedSoftmaxKernel, views, how, softmax.origins + mask.origins)


def with_chains(
    steps: Sequence[Step], outside: Collection[Storage], device: DeviceInfo
) -> list[Step]:
    """Each elementwise step takes on those before it whose results nothing else reads."""
    uses, places = users(steps), {step: at for at, step in enumerate(steps)}
    fused: list[Step] = []
    taken: set[Step] = set()
    for last in reversed(steps):
        if last in taken:
            continue
        parts, whole = {last}, last
        waiting = list(last.inputs) if link_of(last) else []
        while waiting:
            view = waiting.pop(0)
            (writer, written), *readers = uses[view.storage]
            is_own = view.storage not in outside and all(
                reader in parts and read == written for reader, read in readers
            )
            if writer in parts or not (is_own and link_of(writer) and view in writer.outputs):
                continue
            if view.info.shape != last.config.dst.shape:  # it would be computed many times over
                continue
            longer = chained(sorted({writer, *parts}, key=places.__getitem__))
            if longer and runs_on(longer.config, device):
                parts, whole, waiting = {writer, *parts}, longer, waiting + writer.inputs
        taken |= parts
        fused.append(whole)
    return fused[::-1]
