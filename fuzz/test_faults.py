"""Each planted fault is caught, shrunk and saved, and its case passes once the fault is gone."""

import json

import pyopencl as cl
import pytest

import acl_py as acl
from acl_py.testing import Case, Failure, check_case, check_kernel
from fuzz.faults import FAULTS, UNAIMED_FAULTS

PLANTED = [
    pytest.param(fault, id=name, marks=[pytest.mark.long] * (name in UNAIMED_FAULTS))
    for name, fault in (FAULTS | UNAIMED_FAULTS).items()
]


def is_small(case):
    return max(info.size for info in case.config.operands.values()) <= 600


@pytest.fixture(autouse=True)
def shrinking_ends_at_a_small_case(monkeypatch):
    """The rest of it would take most of the time."""

    def check(case, **options):
        try:
            return check_case(case, **options)
        except Failure as failure:
            if is_small(failure.case):
                monkeypatch.setattr("acl_py.testing.generate.search._SHRINKING_CHECKS", 0)
            raise

    monkeypatch.setattr("acl_py.testing.check.kernel.check_case", check)


@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_caught(fault, monkeypatch, tmp_path):
    # A context of its own, so that a faulty program and a sound one never stand for each other.
    context = cl.Context(acl.Device.default().context.devices)
    device = acl.Device.from_queue(cl.CommandQueue(context))
    with monkeypatch.context() as patch:
        fault.plant(patch)
        with pytest.raises(Failure) as caught:
            check_kernel(fault.kernel, device=device, **{"examples": 2000} | fault.restrictions)
        assert caught.value.property == fault.breaks, caught.value
        caught.value.save(tmp_path / "case.json")
        case = Case.from_dict(json.loads((tmp_path / "case.json").read_text()))
        with pytest.raises(Failure, match=fault.breaks):
            check_case(case, device=device)
    assert is_small(case), caught.value
    check_case(case)
