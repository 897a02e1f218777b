"""Every property on every variant, with few enough programs to compile in CI."""

import attrs
import hypothesis
from hypothesis.stateful import run_state_machine_as_test

from acl_py.kernels import Cases
from acl_py.testing import check_kernel, state_machine
from fuzz.operators import OPERATORS


def test_every_variant_runs_and_agrees(kernel, seed):
    report = check_kernel(kernel, examples=150, near_misses=0, seed=seed)
    assert set(report.variants) == {variant.name for variant in kernel.variants}
    if kernel.cases.zero_terms is not attrs.fields(Cases).zero_terms.default:
        assert report.invariances["zero-terms"]
    assert len(report.fingerprints) >= 50


def test_mixed_calls_on_one_device(seed):
    settings = hypothesis.settings(
        max_examples=25,
        stateful_step_count=30,
        deadline=None,
        database=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    machine = hypothesis.seed(seed)(state_machine(*OPERATORS.values()))
    run_state_machine_as_test(machine, settings=settings)
