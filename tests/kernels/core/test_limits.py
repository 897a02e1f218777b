"""What the driver says of a compiled kernel is obeyed, whatever the variant's rules say."""

import attrs
import numpy as np
import pytest

import acl_py as acl
from acl_py import Tensor
from acl_py.runtime.programs import Programs
from tests.support import rules_of

UPDATES, INDICES = np.ones(700, "float32"), (np.arange(700, dtype="int32") % 7)[:, None]


@pytest.fixture
def tensors():
    return [*map(Tensor.from_numpy, (UPDATES, INDICES, np.zeros(7, "float32")))]


def adder(tensors):
    infos = (tensor.info for tensor in tensors)
    return acl.ScatterKernel.configure(*infos, reduction="add", bounds="raise")


def as_gpu(monkeypatch, **limits):
    device, real = acl.Device.default(), Programs.limits
    monkeypatch.setattr(device, "_info", attrs.evolve(device.info, kind="gpu"))
    monkeypatch.setattr(Programs, "limits", lambda *given: real(*given)._replace(**limits))


def test_work_groups_shrink_to_the_kernels_limit_or_the_variant_gives_way(monkeypatch, tensors):
    as_gpu(monkeypatch)
    assert adder(tensors).explain().variant == "sort"
    as_gpu(monkeypatch, max_group=48)
    kernel = adder(tensors)
    explanation = kernel.explain()
    assert {launch.local_size for launch in explanation.launches} == {(32,)}
    assert "variant.work-group" in explanation.reasons["sort"]
    kernel.run_op(*tensors)
    assert tensors[2].numpy().tolist() == [100] * 7
    for name, size in (("sort", None), ("general", 64)):
        with pytest.raises(acl.ValidationError) as refusal:
            kernel.with_variant(name, local_size=size)
        assert rules_of(refusal) == ["variant.work-group"]


def test_a_kernel_beyond_local_memory_is_refused(monkeypatch, tensors):
    kernel = adder(tensors)
    as_gpu(monkeypatch, local_memory=kernel.device.info.local_memory + 1)
    with pytest.raises(acl.ValidationError) as refusal:
        kernel.with_variant("general")
    assert rules_of(refusal) == ["variant.local-memory"]
