"""The rules that only `run_op` can decide, about the tensors, window and queue that it is given."""

from collections.abc import Collection

import attrs

from acl_py.validate import Attribute, Config, Every, Operand, Rule, Status, dynamic_function
from acl_py.validate.rules import Evaluation, Outcome
from acl_py.validate.terms import Term
from acl_py.window import Window


def _configured(operand: Operand) -> Operand:
    return Operand(f"configured {operand.text}")


@dynamic_function
def _fits(shape: tuple[int, ...], pattern: tuple[int | None, ...]) -> bool:
    pairs = zip(shape, pattern, strict=False)
    return len(shape) == len(pattern) and all(want in (None, size) for size, want in pairs)


@dynamic_function
def _inside(window: Window, shape: tuple[int, ...]) -> bool:
    pairs = zip(window, shape, strict=False)
    return len(window) == len(shape) and all(max(at.start, at.end or 0) <= n for at, n in pairs)


@dynamic_function
def _covers(window: Window, shape: tuple[int, ...], axes: Collection[int]) -> bool:
    return all(window[axis].start == 0 and window[axis].end in (None, shape[axis]) for axis in axes)


def _none_of(name: str) -> Term:
    return Attribute(name) == ()


_window, _dst = Attribute("window"), Operand("dst")

DTYPE = Rule(
    "run.dtype",
    Every(lambda operand: operand.dtype == _configured(operand).dtype),
    why="each tensor must have the dtype that the kernel was configured with",
)
SHAPE = Rule(
    "run.shape",
    Every(lambda operand: _fits(operand.shape, _configured(operand).shape)),
    why="each tensor must have the rank and static sizes that the kernel was configured with",
)
DEVICE = Rule(
    "run.device",
    _none_of("operands_on_another_device"),
    why="each tensor must be on the kernel's device",
)
ALIAS = Rule(
    "run.overlap",
    _none_of("inputs_sharing_memory_with_dst"),
    why="an output must share no memory with another operand; copy the input first",
)
WRITABLE = Rule(
    "run.read-only",
    Attribute("dst_is_writable"),
    why="an output must be in a buffer that kernels may write",
)
QUEUE = Rule(
    "run.queue",
    Attribute("queue_is_of_the_device") & Attribute("queue_is_in_order"),
    why="queue must be an in-order queue of the kernel's device and context",
)
WINDOW = Rule(
    "run.window",
    _inside(_window, _dst.shape) & _covers(_window, _dst.shape, Attribute("uncut_axes")),
    why="the window must lie within dst, and cover each axis that the operator cannot cut",
)
RULES = (DTYPE, SHAPE, DEVICE, ALIAS, WRITABLE, QUEUE, WINDOW)


def enforce(
    actual: Config, rules: Collection[Rule], status: Status | None = None, **facts: object
) -> None:
    """Raise ValidationError if one of `rules` is broken, or if `status` is a refusal already."""
    evaluation = Evaluation(actual.schema().scope(actual, None) | facts)
    evaluation.run(rules)
    status = Status((), (), (), actual) if status is None else status
    violations = evaluation.findings(Outcome.FAILED) + status.violations
    attrs.evolve(status, violations=violations).raise_if_error()
