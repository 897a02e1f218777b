"""The terms and rules that kernels' models of Arm Compute Library 52.3 share.

A rule's reason ends in its repair, after a semicolon. An observed rule is held to the real
library's verdicts by tests/onnx/test_mapping.py.
"""

import functools
from collections.abc import Sequence

from acl_py.validate import Attribute, Every, Operand, Rule, function, length
from acl_py.validate.profiles import row_major, strip
from acl_py.validate.terms import Term

FLOATS = ("float16", "float32")
AXES = 4  # most of ACL's kernels work along only the last four
ACTIVATIONS = (
    *("relu", "clip", "leaky_relu", "hardswish", "elu"),
    *("sigmoid", "silu", "softplus", "gelu", "gelu_tanh"),
)

observed = functools.partial(Rule, basis="observed")
read = functools.partial(Rule, basis="read")
hazard = functools.partial(Rule, severity="warning", basis="read")

ROW_MAJOR = hazard(
    "acl.layout",
    Every(row_major),
    why="ACL takes a tensor's axes in memory order, so it may work along others than these; "
    "make the operands row-major",
)


def core(operand: Operand) -> Term:
    """The shape as ACL holds it."""
    return strip(operand.shape).named(f"acl_{operand}")


def innermost_first(operand: Operand, exists: Rule) -> Term:
    """The attribute `axis` as ACL counts it, from 0 for the last."""
    return (operand.rank - 1 - Attribute("axis") % operand.rank).named("acl_axis", given=exists)


@function
def outermost(axes: tuple[int, ...] | None, rank: int) -> int:
    """ACL's number for the first of these axes. None stands for all."""
    return max((rank - 1 - a % rank for a in (range(rank) if axes is None else axes)), default=0)


def dtype_rule(op: str, holds: Term, dtypes: str) -> Rule:
    why = f"ACL takes {dtypes} here; cast to one of those"
    return observed(f"acl.{op}.dtype", holds, why=why)


def float_rule(op: str, operand: Operand, others: Sequence[str] = ()) -> Rule:
    *first, last = dtypes = (*FLOATS, *others)
    return dtype_rule(op, operand.dtype.isin(dtypes), f"{', '.join(first)} and {last}")


def image_rule(op: str, holds: Term) -> Rule:
    why = "ACL needs 4 axes here, and its 3-D functions need ndhwc; reshape to (N, C, H, W)"
    return observed(f"acl.{op}.rank", holds, why=why)


def rank_rule(op: str, shape: Term) -> Rule:
    why = "ACL takes at most 4 axes here, not counting leading 1s; merge neighbouring axes first"
    return observed(f"acl.{op}.rank", length(shape) <= AXES, why=why)


def near_rule(op: str, axis: Term) -> Rule:
    why = "ACL works along only the last four axes here; merge some of the later ones first"
    return observed(f"acl.{op}.axis", axis < AXES, why=why)


def kept_rule(op: str, holds: Term) -> Rule:
    why = "ACL drops leading 1s, and with them this axis; use a reshape in its place, or before it"
    return observed(f"acl.{op}.leading-one", holds, why=why)


def varies(operand: Operand) -> Term:
    """Whether an optional scale or zero point has several values."""
    return operand.given & (operand.size > 1)


def weights_rule(op: str, data: Term, weights: Term, per_channel: Term) -> Rule:
    """Of the dtypes of a quantised product's operands."""
    return observed(
        f"acl.{op}.weight-dtype",
        (per_channel & (weights == "int8")) | (~per_channel & (weights == data)),
        why="ACL's weights have the input's dtype, or are int8 if they are quantised per channel; "
        "move the weights and their zero point by 128",
    )


def activation_rules(op: str, activation: Term) -> tuple[Rule, ...]:
    """After ClActivationKernel and activation_float_helpers.h. None stands for no activation."""
    return (
        read(
            f"acl.{op}.activation",
            activation.isin((None, *ACTIVATIONS)),
            why="ACL has no hard sigmoid; multiply, add and clip",
        ),
        hazard(
            f"acl.{op}.silu",
            activation != "silu",
            why="ACL validates SWISH, and has no OpenCL code for it; multiply by a sigmoid",
        ),
        hazard(
            f"acl.{op}.gelu-tanh",
            activation != "gelu_tanh",
            why="ACL's GELU is the exact one, up to 5e-4 from the tanh form; see that this will do",
        ),
    )


@function
def _activation(epilogue: object) -> object:
    return getattr(epilogue, "activation", None)


def epilogue_rules(op: str) -> tuple[Rule, ...]:
    return activation_rules(op, _activation(Attribute("epilogue")))
