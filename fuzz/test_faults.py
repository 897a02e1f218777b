"""Each planted fault is caught, shrunk and saved, and its case passes once the fault is gone."""

import json

import pyopencl as cl
import pytest

import acl_py as acl
from acl_py.testing import Case, Failure, check_case, check_kernel
from fuzz.faults import FAULTS


@pytest.mark.parametrize("fault", FAULTS.values(), ids=list(FAULTS))
def test_a_planted_fault_is_caught(fault, monkeypatch, tmp_path):
    # A context of its own, so that a faulty program and a sound one never stand for each other.
    device = acl.Device.from_queue(
        cl.CommandQueue(cl.Context(acl.Device.default().context.devices))
    )
    with monkeypatch.context() as patch:
        fault.plant(patch)
        with pytest.raises(Failure) as caught:
            check_kernel(fault.kernel, examples=2000, device=device, **fault.restrictions)
        assert caught.value.property == fault.breaks, caught.value
        caught.value.save(tmp_path / "case.json")
        case = Case.from_dict(json.loads((tmp_path / "case.json").read_text()))
        with pytest.raises(Failure, match=fault.breaks):
            check_case(case, device=device)
    assert max(info.size for info in case.config.operands.values()) <= 600, caught.value
    check_case(case)
