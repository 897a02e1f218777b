"""`FuzzReport`: what was checked of one operator."""

from collections import Counter
from typing import Any

import attrs

from acl_py._pickles import GrowsFields
from acl_py.kernels.core.kernel import Kernel
from acl_py.validate import Config, Rule


@attrs.define(getstate_setstate=False)
class FuzzReport(GrowsFields):
    """Counts of the cases that passed.

    Attributes:
        outcomes: Each case, under one of "ran" (on the device, to a dst with elements), "raised"
            (IndexError, as the reference did), "empty" (run on an empty dst), "refused", and
            "accepted" (checked on the host only).
        sole_violations: By rule, how often it was the only one broken.
        variants: By name, on how many of the cases that ran it was forced.
        fingerprints: One for each distinct configuration that ran.
        values: By operand and dtype, or by attribute and listed value, how many cases ran.
        invariances: For "row-alone" and "zero-terms", how many cases ran that second call.
    """

    outcomes: Counter[str] = attrs.field(factory=Counter)
    sole_violations: Counter[str] = attrs.field(factory=Counter)
    variants: Counter[str] = attrs.field(factory=Counter)
    fingerprints: set[bytes] = attrs.field(factory=set, repr=False)
    values: Counter[tuple[str, object]] = attrs.field(factory=Counter, repr=False)
    invariances: Counter[str] = attrs.field(factory=Counter)

    def add(self, other: "FuzzReport") -> None:
        self.outcomes.update(other.outcomes)
        self.sole_violations.update(other.sole_violations)
        self.variants.update(other.variants)
        self.values.update(other.values)
        self.invariances.update(other.invariances)
        self.fingerprints |= other.fingerprints

    def to_dict(self, kernel: type[Kernel[Any]]) -> dict[str, Any]:
        """The counts, with a zero for each rule and variant of `kernel` that was not reached."""
        rules = refusing_rules(kernel.config_type)
        return {
            "distinct": len(self.fingerprints),
            **{name: self.outcomes[name] for name in OUTCOMES},
            "variants": {each.name: self.variants[each.name] for each in kernel.variants},
            "invariances": dict(self.invariances),
            "sole_violations": {name: self.sole_violations[name] for name in rules},
            "limits": [name for name, rule in rules.items() if rule.basis == "limit"],
        }


Report = FuzzReport  # its public name
OUTCOMES = ("ran", "raised", "empty", "refused", "accepted")


def refusing_rules(config_type: type[Config]) -> dict[str, Rule]:
    """By id, every rule that can refuse the operator: its own, its profiles' and a device's."""
    schema = config_type.schema()
    return {
        rule.id: rule
        for profile in (None, *config_type.profiles)
        for rule in schema.rules(profile, device=True)
        if rule.severity == "error"
    }
