"""Each rule matters: it is the only violation in some case, and the fuzzer misses it if it goes."""

from collections import Counter

import pytest

from acl_py.testing import Case, Failure, check_case, check_config
from acl_py.testing.generate.near_misses import NearMisses
from acl_py.testing.report import refusing_rules
from acl_py.testing.signature import affordable, broken
from fuzz.corners import CORNERS
from fuzz.operators import OPERATORS

ROUND, MOST = 45, 15_000  # near misses for one operator
LONG = {
    *("convolution", "quantized_convolution", "transposed_convolution"),
    *("lookup_table", "quantized_matmul", "resize"),
}
USERS = Counter(id for kernel in OPERATORS.values() for id in refusing_rules(kernel.config_type))
SHARED = {id for id, count in USERS.items() if count > 1}


def inferring(config):
    return {f"tensor.{name}-size" for name in config.schema().inferred}


def removable_rules(kernel):
    """The reference knows nothing of profiles and devices, so it cannot miss their rules."""
    rules = kernel.config_type.schema().rules()
    kept = inferring(kernel.config_type)
    return {rule.id: rule for rule in rules if rule.severity == "error" and rule.id not in kept}


def fails_without(rule, case):
    configs = case.config, case.dynamic_config
    explained = [each for each in configs if broken(each.validate()) == {rule.id}]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rule.condition, "evaluate", lambda scope: True)
        try:
            check_case(case)
            kernel = OPERATORS[case.config.op]
            if (
                case.config in explained
                and case.config in kernel.cases.too_large
                and affordable(case.config)
            ):
                check_config(case.config)  # a limit of the kernels shows only in a run
        except Failure:
            return True
        # Some rules are there to name the cause, where an output could not be inferred anyway.
        return any(broken(each.validate()) & inferring(each) for each in explained)


def show_that_they_matter(ids, kernels, seed):
    """The operators take turns, for as long as each has one of the rules left to show."""
    refusing = {kernel: ids & refusing_rules(kernel.config_type).keys() for kernel in kernels}
    removable = {kernel: removable_rules(kernel) for kernel in kernels}
    near_misses = {kernel: NearMisses(kernel) for kernel in kernels}
    # Of several outputs, the narrower cannot be too large alone.
    several = [k.config_type for k in kernels if len(k.config_type.schema().outputs) > 1]
    never_alone = ids - (set().union(*map(inferring, several)) - {"tensor.dst-size"})
    unnoticed = ids & set().union(*removable.values())

    def check(case):
        never_alone.difference_update(check_case(case).sole_violations)
        rules = removable[OPERATORS[case.config.op]]
        if not unnoticed.isdisjoint(rules):
            cited = broken(case.config.validate()) | broken(case.dynamic_config.validate())
            suspects = cited & unnoticed & rules.keys()
            unnoticed.difference_update(n for n in suspects if fails_without(rules[n], case))

    for config in CORNERS:
        if OPERATORS[config.op] in kernels:
            check(Case(config))
    for done in range(0, MOST, ROUND):
        for kernel in kernels:
            if refusing[kernel] & (never_alone | unnoticed):
                near_misses[kernel].search(check, ROUND, (seed, done))
    assert not never_alone | unnoticed, f"never alone: {never_alone}; unnoticed: {unnoticed}"


@pytest.mark.parametrize(
    "op", [pytest.param(op, marks=[pytest.mark.long] * (op in LONG)) for op in OPERATORS]
)
def test_each_rule_stands_alone_and_its_removal_is_noticed(op, seed):
    kernel = OPERATORS[op]
    show_that_they_matter(refusing_rules(kernel.config_type).keys() - SHARED, [kernel], seed)


@pytest.mark.long
def test_so_does_each_shared_rule_in_some_operator(seed):
    show_that_they_matter(SHARED, OPERATORS.values(), seed)
