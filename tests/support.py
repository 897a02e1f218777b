"""Helpers that the test modules share."""


def rules_of(refusal):
    """The broken rules of a Status, or of a `pytest.raises(ValidationError)`."""
    status = refusal.value.status if hasattr(refusal, "value") else refusal
    return [violation.rule for violation in status.violations]
