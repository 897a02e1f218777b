"""A `Status` as the plain values of a checklist."""

from acl_py.display.checklist import Item
from acl_py.validate.rules import Outcome
from acl_py.validate.status import Status


def items(status: Status) -> list[Item]:
    """The findings, which may come from `run_op` too, and then the configuration's other rules."""
    listed = [
        Item(state, finding.rule, finding.message, finding.needs, finding.got)
        for state, findings in status._groups()
        for finding in findings
    ]
    config, schema = status.config, status.config.schema()
    evaluation = schema.evaluate(config, status.device)
    for rule in schema.rules(config.profile, device=status.device is not None):
        outcome = evaluation.unsettled.get(rule, Outcome.PASSED)
        if outcome is Outcome.PASSED:
            got = rule.finding(evaluation.scope).got
            listed.append(Item("passed", rule.id, rule.why, rule.statement, got))
        elif outcome is Outcome.BLOCKED:
            listed.append(Item("blocked", rule.id, rule.why, rule.statement, ""))
    return listed
