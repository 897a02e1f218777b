import attrs
import pytest

import acl_py as acl


@pytest.fixture
def as_a_gpu(monkeypatch):
    device = acl.Device.default()
    monkeypatch.setattr(device, "_info", attrs.evolve(device.info, kind="gpu", compute_units=4))
