"""The search for the accepted configurations nearest to a refused one."""

from __future__ import annotations

import bisect
import heapq
import math
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from acl_py.display.text import brief
from acl_py.tensor_info import TensorInfo
from acl_py.validate.repair.changes import differences, distance, other_end
from acl_py.validate.repair.edits import Edit, Editor, failures
from acl_py.validate.rules import Evaluation, Outcome, Rule

if TYPE_CHECKING:
    from acl_py.validate.config import Config
    from acl_py.validate.device_rules import DeviceInfo

_EFFORT = 120  # candidates: a count and not a clock, so that the answer is the same everywhere
# These are in the units of `distance`.
_PER_FAULT, _PER_EASY_FAULT = 6.5, 2.0  # what mending a rule is likely to cost, and may
_PER_WARNING = 2.5  # also for a result that is empty, where no operand was
_MARGIN = 4.0  # how much worse than the best another suggestion may be


def suggest(
    config: Config, device: DeviceInfo | None = None, *, heed_warnings: bool = False
) -> tuple[Config, ...]:
    """A best-first search that at each step tries the edits for one broken rule.

    With `heed_warnings`, a warning must be mended too. If nothing is wrong, there are none.
    """
    schema = config.schema()
    start = schema.evaluate(config, device)
    if not (faults := _faults(start, heed_warnings)):
        return ()
    numbers = {name for name, each in schema.attributes.items() if each.integers or each.tuples}
    blames_number = any(rule.condition.reads & numbers for rule in faults)
    was_empty = any(0 in info.shape for info in config.operands.values())
    frontier = [(0.0, 0, 0.0, config, start, faults)]
    seen = {frozenset[str]()}
    found: dict[frozenset[str], tuple[float, Config]] = {}
    effort = _EFFORT
    while frontier and effort:
        estimate, _, hope, current, evaluation, faults = heapq.heappop(frontier)
        best = min((cost for cost, _ in found.values()), default=math.inf)
        if estimate > best + _MARGIN and hope >= best:
            continue
        for candidate in islice(_neighbours(current, evaluation, faults[0]), effort):
            effort -= 1
            changes = differences(config, candidate)
            if (key := frozenset(map(str, changes))) in seen:
                continue
            seen.add(key)
            cost = distance(config, changes, blames_number=blames_number)
            verdict = schema.evaluate(candidate, device)
            if left := _faults(verdict, heed_warnings):
                steps = sum(failures(rule.condition, verdict.scope) for rule in left)
                estimate, hope = cost + _PER_FAULT * steps, cost + _PER_EASY_FAULT * steps
                heapq.heappush(frontier, (estimate, len(seen), hope, candidate, verdict, left))
            else:
                object.__setattr__(candidate, "changes", tuple(map(str, changes)))
                emptied = 0 in verdict.scope[schema.outputs[0]].shape and not was_empty
                warnings = len(_faults(verdict, True)) + emptied
                found[key] = (cost + _PER_WARNING * warnings, candidate)
    return _best(found)


def _faults(evaluation: Evaluation, heed_warnings: bool) -> list[Rule]:
    return [
        rule
        for rule, outcome in evaluation.unsettled.items()
        if outcome is Outcome.FAILED and (heed_warnings or rule.severity == "error")
    ]


def _best(found: dict[frozenset[str], tuple[float, Config]]) -> tuple[Config, ...]:
    ranked = sorted(found, key=lambda key: found[key][0])
    kept: list[frozenset[str]] = []
    for key in ranked:
        needless = any(better < key for better in kept)
        if not needless and found[key][0] <= found[ranked[0]][0] + _MARGIN:
            kept.append(key)
    return tuple(found[key][1] for key in kept)


def _neighbours(config: Config, evaluation: Evaluation, rule: Rule) -> Iterator[Config]:
    schema = config.schema()
    inferred = {name: term for name, term in schema.inferred.items() if name not in config.operands}
    editor = Editor(evaluation.scope, schema.attributes, inferred)
    for name, domain in schema.attributes.items():
        if domain.integers and {name, end := other_end(name)} <= rule.condition.reads:
            yield _even_ends(config, rule, (name, str(end)))
    tried: set[tuple[object, ...]] = set()
    for edit in editor.satisfy(rule.condition):
        if (key := (*edit[:2], brief(edit.value))) in tried:
            continue
        tried.add(key)
        old = getattr(config, edit.field)
        if edit.argument is not None and old is None:
            continue  # an inferred output is not the caller's to change
        try:
            new = edit.value if edit.argument is None else _edited(old, edit)
        except (TypeError, ValueError):
            continue  # no tensor is like that
        yield config.replace(**{edit.field: new})


def _even_ends(config: Config, rule: Rule, ends: tuple[str, str]) -> Config:
    """With one number for both `ends`: the least that mends the rule, or else the greatest."""

    def even(number: int) -> Config:
        return config.replace(**dict.fromkeys(ends, number))

    def holds(number: int) -> bool:
        return rule not in config.schema().evaluate(even(number)).unsettled

    at_zero = holds(0)
    turn = bisect.bisect(range(2**31), False, key=lambda number: holds(number) != at_zero)
    return even(turn - at_zero)


def _edited(info: TensorInfo, edit: Edit) -> TensorInfo:
    if edit.argument != "shape":
        return info.replace(**{str(edit.argument): edit.value})
    rank = len(edit.value)
    if rank == info.rank and info.layout is not None:
        return info.replace(shape=edit.value)
    # Padding stays with the inner axes. Strides, or a layout of another rank, cannot be kept.
    padding = (((0, 0),) * rank + (info.padding or ()))[-rank:] if rank else None
    return TensorInfo(edit.value, info.dtype, padding=padding, offset=info.offset)
