"""Each rule matters: it is the only violation in some case, and the fuzzer misses it if it goes."""

import random

import pytest

from acl_py.testing import Failure, check_case
from acl_py.testing.choices import Choices
from acl_py.testing.report import refusing_rules
from acl_py.testing.running import broken
from acl_py.testing.search import NearMisses
from fuzz.operators import OPERATORS

LEAST, MOST = 1000, 15_000  # near misses for one operator


def removable_rules(kernel):
    """The reference knows nothing of profiles and devices, so it cannot miss their rules."""
    rules = kernel.config_type.schema().rules()
    return {r.id: r for r in rules if r.severity == "error" and r.id != "tensor.dst-size"}


def fails_without(rule, case):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rule.condition, "evaluate", lambda scope: True)
        try:
            check_case(case)
        except Failure:
            return True
    return False


def test_each_rule_stands_alone_and_its_removal_is_noticed(seed):
    """One test, because operators share some rules, and one operator is enough to show those."""
    refusing = {op: set(refusing_rules(kernel.config_type)) for op, kernel in OPERATORS.items()}
    never_alone = set().union(*refusing.values())
    unnoticed = set().union(*map(removable_rules, OPERATORS.values()))
    print(f"{len(never_alone)} rules, of which {len(unnoticed)} are removed in turn")
    for op, kernel in OPERATORS.items():
        last_chance = refusing[op].difference(*(ids for o, ids in refusing.items() if o > op))
        search, draw = NearMisses(kernel), Choices(random.Random(seed).randint)
        removable = removable_rules(kernel)
        for number in range(MOST):
            if number >= LEAST and last_chance.isdisjoint(never_alone | unnoticed):
                break
            case = search.next_case(draw)
            never_alone -= set(check_case(case).sole_violations)
            if unnoticed.isdisjoint(removable):
                continue
            cited = broken(case.config.validate()) | broken(case.dynamic_config.validate())
            suspects = cited & unnoticed & removable.keys()
            unnoticed -= {name for name in suspects if fails_without(removable[name], case)}
    assert not never_alone | unnoticed, f"never alone: {never_alone}; unnoticed: {unnoticed}"
