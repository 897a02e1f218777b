"""Three real programs stay on the device, and have the same bits on each."""

import pytest

import acl_py as acl
from acl_py.runtime.queue import Queue
from examples.tensors.__main__ import main, programs

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("device", ["portable", "intel"])
def test_both_cpu_runtimes_give_the_pinned_bits(device):
    assert main([device]) == 0


def test_no_array_is_copied_to_or_from_the_host(monkeypatch):
    write = Queue.write

    def write_a_scalar(queue, memory, image):
        assert image.size == 1
        write(queue, memory, image)

    monkeypatch.delattr(Queue, "read")
    monkeypatch.setattr(Queue, "write", write_a_scalar)
    results = [run(*arguments) for _, run, _, arguments in programs(acl.Device.default())]
    assert [*map(type, results)] == [acl.Tensor] * 3
