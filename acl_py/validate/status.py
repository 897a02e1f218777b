"""`Status`, the verdict of validation, and the error that carries one."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import attrs

from acl_py.tensor_info import TensorInfo
from acl_py.validate.changes import differences
from acl_py.validate.rules import Evaluation, Finding, Outcome

if TYPE_CHECKING:
    from acl_py.validate.config import Config
    from acl_py.validate.device_rules import DeviceInfo

_Label: TypeAlias = Literal["error", "warning", "deferred"]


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
        from acl_py.validate.suggestions import suggest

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
        from acl_py.display.checklist import checklist
        from acl_py.validate.checklist import items

        subject = self.config.op
        if self.config.profile is not None:
            subject += f", profile {self.config.profile}"
        if self.device is not None:
            subject += f", on {self.device.name}"
        return checklist(subject, items(self), [each.changes for each in self.suggest()])

    def __str__(self) -> str:
        lines = [] if self.violations else ["accepted" if self.decided else "accepted so far"]
        for label, findings in self._groups():
            for finding in findings:
                lines.append(f"{label}[{finding.rule}]: {finding.message}")
                lines.append(f"  needs: {finding.needs}")
                lines.append(f"  got:   {finding.got}")
            if label == "error" and (repairs := self.suggest()):
                changes = differences(self.config, repairs[0])
                lines.append(f"  try:   {', '.join(change.assignment for change in changes)}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        broken = ", ".join(finding.rule for finding in self.violations)
        return f"<Status: refused by {broken}>" if broken else "<Status: accepted>"


class ValidationError(ValueError):
    """A refusal. `status` holds every broken rule."""

    def __init__(self, status: Status) -> None:
        super().__init__(status)
        self.status = status


def jsonable(value: object) -> Any:
    """`value` in JSON's types. Whatever has no such form becomes its repr."""
    if isinstance(value, TensorInfo):
        return value.to_dict()
    if isinstance(value, dict):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [jsonable(item) for item in value]
    if value is None or isinstance(value, str | int):
        return value
    return value if isinstance(value, float) and math.isfinite(value) else repr(value)
