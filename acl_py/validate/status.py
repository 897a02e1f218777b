"""`Status`, the verdict of validation, and the error that carries one."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import attrs

from acl_py.display.text import brief, is_printable
from acl_py.tensor_info import TensorInfo
from acl_py.validate.repair.changes import Change, differences
from acl_py.validate.rules import Evaluation, Finding, Outcome

if TYPE_CHECKING:
    from acl_py.validate.config import Config
    from acl_py.validate.device_rules import DeviceInfo

MAX_DEPTH = 16  # of the lists and objects in a JSON form
_OFFERED = 3  # suggestions

_Label: TypeAlias = Literal["error", "warning", "deferred"]
# Restates the changes that lead to a suggestion, or gives none if the caller cannot make them.
_Restate: TypeAlias = Callable[[list[Change], "Config"], list[Change]]


@attrs.frozen(repr=False)
class Status:
    """Truthy when no rule is violated.

    Attributes:
        violations: One finding for each broken rule.
        warnings: What a profile's library accepts and then gets wrong.
        deferred: Rules that depend on a dynamic size, for `run_op` to decide.
        config: What was validated.
        device: The device whose rules were included, if any.
    """

    violations: tuple[Finding, ...]
    warnings: tuple[Finding, ...]
    deferred: tuple[Finding, ...]
    config: Config
    device: DeviceInfo | None = None

    @classmethod
    def _of(cls, evaluation: Evaluation, config: Config, device: DeviceInfo | None) -> Status:
        if not evaluation.unsettled:
            return cls((), (), (), config, device)
        return cls(
            evaluation.findings(Outcome.FAILED),
            evaluation.findings(Outcome.FAILED, "warning"),
            evaluation.findings(Outcome.DEFERRED),
            config,
            device,
        )

    def __bool__(self) -> bool:
        return not self.violations

    @property
    def decided(self) -> bool:
        """Whether nothing is deferred."""
        return not self.deferred

    def raise_if_error(self) -> None:
        """Raise `ValidationError` if a rule is violated."""
        if self.violations:
            raise ValidationError(self)

    def suggest(self) -> tuple[Config, ...]:
        """The nearest accepted configurations of this operator and profile, best first.

        Each has been validated, and its `changes` say how it differs. Changes of padding, layout
        and width come before those that alter the computation. There are none if nothing is
        violated, if none was found, or if the fault is not in the configuration, as when
        `run_op` is given a tensor of another device.
        """
        return self._repairs[:_OFFERED]

    @functools.cached_property
    def _repairs(self) -> tuple[Config, ...]:
        from acl_py.validate.repair.suggestions import suggest

        failed = self.config.schema().evaluate(self.config, self.device).findings(Outcome.FAILED)
        broken = {finding.rule for finding in self.violations}
        if not broken or not broken <= {finding.rule for finding in failed}:
            return ()
        return suggest(self.config, self.device)

    def to_dict(self) -> dict[str, Any]:
        """The verdict and its findings, ready for JSON."""
        groups = {
            "violations": self.violations,
            "warnings": self.warnings,
            "deferred": self.deferred,
        }
        return {"accepted": bool(self), "decided": self.decided} | {
            name: [jsonable(attrs.asdict(finding, recurse=False)) for finding in findings]
            for name, findings in groups.items()
        }

    def _groups(self) -> tuple[tuple[_Label, tuple[Finding, ...]], ...]:
        return ("error", self.violations), ("warning", self.warnings), ("deferred", self.deferred)

    def _repr_html_(self) -> str:
        from acl_py.display.checklist import Item, checklist

        # The findings, which may come from `run_op` too, and then the configuration's other rules.
        items = [
            Item(state, finding.rule, finding.message, finding.needs, finding.got)
            for state, findings in self._groups()
            for finding in findings
        ]
        schema = self.config.schema()
        evaluation = schema.evaluate(self.config, self.device)
        for rule in schema.rules(self.config.profile, device=self.device is not None):
            if rule not in evaluation.unsettled:
                got = rule.finding(evaluation.scope).got
                items.append(Item("passed", rule.id, rule.why, rule.statement, got))
            elif evaluation.unsettled[rule] is Outcome.BLOCKED:
                items.append(Item("blocked", rule.id, rule.why, rule.statement, ""))
        subject = self.config.op
        if (profile := self.config.profile) is not None:
            subject += f", profile {profile if isinstance(profile, str) else brief(profile)}"
        if self.device is not None:
            subject += f", on {self.device.name}"
        return checklist(subject, items, [each.changes for each in self.suggest()])

    def __str__(self) -> str:
        return self._text(None)

    def _text(self, restate: _Restate | None) -> str:
        lines = [] if self.violations else ["accepted" if self.decided else "accepted so far"]
        for label, findings in self._groups():
            for finding in findings:
                lines.append(f"{label}[{finding.rule}]: {finding.message}")
                lines.append(f"  needs: {finding.needs}")
                lines.append(f"  got:   {finding.got}")
            for repair in self._repairs if label == "error" else ():
                changes = differences(self.config, repair)
                if changes := restate(changes, repair) if restate else changes:
                    lines.append(f"  try:   {', '.join(change.assignment for change in changes)}")
                    break
        return "\n".join(lines)

    def __repr__(self) -> str:
        broken = ", ".join(finding.rule for finding in self.violations)
        return f"<Status: refused by {broken}>" if broken else "<Status: accepted>"


class ValidationError(ValueError):
    """A refusal. `status` holds every broken rule."""

    _restate: _Restate | None = None  # set by a function whose arguments have other names

    def __init__(self, status: Status) -> None:
        super().__init__(status)
        self.status = status

    def __str__(self) -> str:
        return self.status._text(self._restate) if self._restate else super().__str__()


def jsonable(value: object, _within: tuple[int, ...] = ()) -> Any:
    """`value` in JSON's types. Whatever has no such form becomes its abridged repr."""
    if isinstance(value, TensorInfo):
        return value.to_dict()
    if value is None or isinstance(value, str) or (isinstance(value, int) and is_printable(value)):
        return value
    if id(value) not in _within and len(_within) < MAX_DEPTH:
        within = (*_within, id(value))
        if isinstance(value, dict):
            return {
                key if isinstance(key, str) else brief(key): jsonable(item, within)
                for key, item in value.items()
            }
        if isinstance(value, tuple | list):
            return [jsonable(item, within) for item in value]
    return value if isinstance(value, float) and math.isfinite(value) else brief(value)
