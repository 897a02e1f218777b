"""`Rule`, and the engine that takes a list of them to a verdict."""

import enum
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

import attrs

from acl_py.display.text import brief
from acl_py.validate.terms import UNKNOWN, Scope, Term


class Outcome(enum.StrEnum):
    PASSED = enum.auto()
    FAILED = enum.auto()
    DEFERRED = enum.auto()  # it depends on a dynamic size
    BLOCKED = enum.auto()  # a rule that it builds on failed


@attrs.frozen(eq=False)
class Rule:
    """A named condition. Its check, its statement and its reported values are one expression.

    Args:
        id: Stable and public, as in "scatter.index-length".
        condition: What must hold.
        why: The sentence that leads a refusal, for a person to act on.
        severity: A warning that does not hold is reported, and refuses nothing.
        basis: Why it exists: the call would mean nothing, or acl_py has a stated limit, or, in a
            profile, the library was observed to need it or its source was read.
    """

    id: str
    condition: Term = attrs.field(validator=attrs.validators.instance_of(Term))
    why: str = attrs.field(default="", kw_only=True)
    severity: Literal["error", "warning"] = attrs.field(
        default="error", kw_only=True, validator=attrs.validators.in_(("error", "warning"))
    )
    basis: Literal["meaning", "limit", "observed", "read"] = attrs.field(
        default="meaning", kw_only=True
    )

    @property
    def statement(self) -> str:
        return self.condition.text

    def finding(self, scope: Scope) -> "Finding":
        """This rule with the values that it sees in `scope`."""
        message = self.why or f"{self.statement} must hold"
        return Finding(self.id, message, self.condition.report(scope), self.statement)


@attrs.frozen
class Finding:
    """A rule that was broken, warned or deferred.

    Attributes:
        rule: The rule's id.
        message: What is wrong, in a sentence. The wording may improve between releases.
        values: What the rule saw, by name. None stands for a dynamic size.
        needs: The rule's statement.
    """

    rule: str
    message: str
    values: Mapping[str, Any] = attrs.field(hash=False, repr=lambda values: f"<{_listed(values)}>")
    needs: str

    @property
    def got(self) -> str:
        """`values` on one line."""
        return _listed(self.values)


def _listed(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={brief(value)}" for name, value in values.items())


class Check(NamedTuple):
    rule: Rule
    outcome: Outcome


def in_order(rules: Iterable[Rule]) -> tuple[Rule, ...]:
    """Each rule once, after the rules that it builds on."""
    ordered: dict[Rule, None] = {}
    for rule in rules:
        ordered.update(dict.fromkeys((*in_order(rule.condition.needs), rule)))
    return tuple(ordered)


class Evaluation:
    """Rules being checked in one scope."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.unsettled: dict[Rule, Outcome] = {}  # every rule that did not pass
        self.unusable: set[str] = set()  # fields that no rule can read

    def run(self, rules: Iterable[Rule]) -> None:
        """Check `rules`, which come after all that they build on."""
        scope, unsettled = self.scope, self.unsettled
        for rule in rules:
            if unsettled and self.blocks(rule.condition):
                unsettled[rule] = Outcome.BLOCKED
            elif (holds := rule.condition.evaluate(scope)) is UNKNOWN:
                unsettled[rule] = Outcome.DEFERRED
            elif not holds:
                unsettled[rule] = Outcome.FAILED

    def blocks(self, term: Term) -> bool:
        """Whether `term` has no value, because of what has failed so far."""
        if not self.unusable.isdisjoint(term.reads):
            return True
        unsettled = self.unsettled
        return not unsettled.keys().isdisjoint(term.needs) and any(
            unsettled.get(rule) in (Outcome.FAILED, Outcome.BLOCKED) for rule in term.needs
        )

    def findings(self, outcome: Outcome, severity: str = "error") -> tuple[Finding, ...]:
        return tuple(
            rule.finding(self.scope)
            for rule, found in self.unsettled.items()
            if found is outcome and rule.severity == severity
        )
