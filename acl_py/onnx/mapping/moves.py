"""The nodes that only move elements. Most are views to us, and have no kernel whose rules apply."""

from collections.abc import Iterable
from typing import Any

from acl_py.kernels.gather.config import GatherConfig
from acl_py.kernels.pad.config import PadConfig
from acl_py.onnx import calls
from acl_py.onnx import rules as onnx_rules
from acl_py.onnx.mapping import rules
from acl_py.onnx.mapping.call import NodeCall
from acl_py.validate import Rule


def _all_hold(call: NodeCall, group: Iterable[Rule], **scope: Any) -> None:
    for rule in group:
        call.holds(rule, **scope)


def _outermost(axes: Iterable[int], rank: int) -> int:
    return max((rank - 1 - axis % rank for axis in axes), default=0)


def copy(call: NodeCall) -> None:
    call.holds(rules.ONE_OUTPUT, count=len(call.outputs))


def reshape(call: NodeCall) -> None:
    """The last node of a channel shuffle stands for all three, if ACL's shuffle takes them."""
    if (shuffle := call.node.own) is not None:
        found = calls.library_verdict(shuffle, "acl").violations
        if not any(each.rule.startswith("acl.shuffle_channels.") for each in found):
            call.node.function = "CLChannelShuffleLayer"
            call.ask(shuffle)


def transpose(call: NodeCall) -> None:
    src = call.info()
    perm = call.node.attributes.get("perm", range(src.rank)[::-1])
    moved = [at for at, axis in enumerate(perm) if axis % src.rank != at]
    _all_hold(call, rules.TRANSPOSE, shape=src.shape, acl_axis=_outermost(moved, src.rank))


def concat(call: NodeCall) -> None:
    dst = call.result
    axis = _outermost([call.node.attributes["axis"]], dst.rank)
    scope = {"count": len(call.inputs), "shape": call.info().shape, "dtype": dst.dtype}
    _all_hold(call, rules.CONCAT, acl_axis=axis, **scope)


def slice_(call: NodeCall) -> None:
    src, steps = call.info(), call.numbers(4) or ()
    axes = call.numbers(3) or range(len(steps))
    stepped = [axis for axis, step in zip(axes, steps, strict=False) if step != 1]
    if stepped:
        call.node.function = "CLStridedSlice"
    _all_hold(call, rules.SLICE, shape=src.shape, acl_axis=_outermost(stepped, src.rank))


def split(call: NodeCall) -> None:
    _all_hold(call, rules.SPLIT, count=len(call.node.node.outputs), shape=call.info().shape)


def tile(call: NodeCall) -> None:
    """Also an Expand, which repeats the axes of size 1."""
    src, dst = call.info(), call.result
    pairs = zip((1,) * (dst.rank - src.rank) + src.shape, dst.shape, strict=True)
    repeated = [at for at, pair in enumerate(pairs) if len(set(pair) - {None}) > 1]
    _all_hold(call, rules.TILE, acl_axis=_outermost(repeated, dst.rank))


def blocks(call: NodeCall) -> None:
    call.holds(rules.BLOCK_ORDER, mode=call.node.attributes.get("mode", "DCR"))
    if call.node.node.op == "DepthToSpace":
        call.holds(rules.BLOCK_SIZE, blocksize=call.node.attributes["blocksize"])


def pad(call: NodeCall) -> None:
    src = call.info()
    call.ask(call.node.own or PadConfig(src, before=(0,) * src.rank, after=(0,) * src.rank))


def gather(call: NodeCall) -> None:
    """ACL's validate sees no values, so even a constant negative index is only a hazard."""
    indices = call.input(1)
    assert indices is not None
    if not indices.constant or indices.array().min(initial=0) < 0:
        call.holds(onnx_rules.NEGATIVE_INDICES, indices_are_constant=False)
    config = GatherConfig(call.info(), call.info(1), axis=call.node.attributes["axis"])
    call.ask(config, src="data", indices="indices")


def scatter(call: NodeCall) -> None:
    if (own := call.node.own) is None:  # an index with no components, which is empty
        return
    if own.attributes["bounds"] == "raise":
        call.holds(onnx_rules.NEGATIVE_INDICES, indices_are_constant=False)
    call.ask(own)
