"""configure and run_op, through scatter."""

import attrs
import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

import acl_py as acl
from acl_py import Tensor
from acl_py import TensorInfo as Info
from tests.support import rules_of

PADDED = Info((5, 6), "float32", padding=((0, 0), (0, 2)))


def points(dst=None):
    """Six ones to be added at (0, 0)."""
    arrays = np.ones(6, "float32"), np.zeros((6, 2), "int32")
    return (*map(Tensor.from_numpy, arrays), Tensor.from_numpy(np.zeros((5, 6), "float32"), dst))


def rows(count=3):
    """Rows of ones to be added to row 1."""
    arrays = np.ones((count, 8), "f4"), np.ones((count, 1), "i4"), np.full((4, 8), 5, "f4")
    return tuple(map(Tensor.from_numpy, arrays))


def adder(tensors, **attributes):
    return acl.ScatterKernel.configure(*map(Info.of, tensors), reduction="add", **attributes)


def refused(kernel, *tensors, **options):
    before = tensors[-1].numpy()
    with pytest.raises(acl.ValidationError) as refusal:
        kernel.run_op(*tensors, **options)
    np.testing.assert_array_equal(tensors[-1].numpy(), before)
    return rules_of(refusal)


def test_a_padded_scalar_block_scatter_runs_unless_the_profile_is_acl():
    tensors = points(PADDED)
    assert isinstance(adder(tensors).run_op(*tensors), cl.Event)
    assert tensors[2].numpy()[0, 0] == tensors[2].numpy().sum() == 6

    status = acl.ScatterKernel.validate(*map(Info.of, tensors), reduction="add", profile="acl")
    with pytest.raises(acl.ValidationError) as refusal:
        adder(tensors, profile="acl")
    assert rules_of(status) == rules_of(refusal) == ["acl.scatter.padding"]
    assert refused(adder(points(), profile="acl"), *tensors) == ["acl.scatter.padding"]


def test_no_unconfigured_kernel_exists():
    with pytest.raises(TypeError, match="configure"):
        acl.ScatterKernel()
    with pytest.raises(TypeError, match="makes a new kernel"):
        adder(points()).configure(*map(Info.of, points()))


def test_configure_adds_the_device_rules():
    infos = Info((1,), "F32"), Info((1, 1), "S32"), Info((2**50,), "F32")
    assert acl.ScatterKernel.validate(*infos)
    status = acl.ScatterKernel.validate(*infos, device=acl.Device.default().name)
    with pytest.raises(acl.ValidationError) as refusal:
        acl.ScatterKernel.configure(*infos)
    assert rules_of(status) == rules_of(refusal) == ["device.buffer-size"]


def test_run_op_refuses_other_dtypes_and_static_sizes():
    updates, indices, dst = rows()
    kernel = adder((updates, indices, dst))
    assert refused(kernel, updates, Tensor.from_numpy(np.ones((3, 1), "i8")), dst) == ["run.dtype"]
    assert refused(kernel, *rows(4)) == ["run.shape"]
    with pytest.raises(TypeError, match="updates must be a Tensor"):
        kernel.run_op(updates.numpy(), indices, dst)


def test_a_dynamic_kernel_decides_at_run_time_and_compiles_nothing():
    kernel = adder((Info((None, 8), "F32"), Info((None, 1), "S32"), Info((4, 8), "F32")))
    compiled = kernel.device.programs_compiled
    for count in (0, 1, 7, 5000):
        tensors = rows(count)
        kernel.run_op(*tensors)
        assert tensors[2].numpy()[1].tolist() == [5 + count] * 8
    assert kernel.device.programs_compiled == compiled
    assert refused(kernel, rows(3)[0], *rows(4)[1:]) == ["scatter.updates-shape"]


def test_dst_may_share_a_buffer_with_an_input_but_no_element():
    whole, indices = Tensor.from_numpy(np.ones((8, 8), "float32")), rows()[1]
    kernel = adder(rows())
    assert refused(kernel, whole[3:6], indices, whole[:4]) == ["run.overlap"]
    kernel.run_op(whole[0:6:2], indices, whole[1::2])
    assert whole.numpy()[:, 0].tolist() == [1, 1, 1, 4, 1, 1, 1, 1]


def test_overlap_is_seen_through_sub_buffers_and_host_memory():
    device, kernel, indices = acl.Device.default(), adder(rows()), rows()[1]

    def over(buffer, count):
        return Tensor.from_pyopencl(cl.array.Array(device.queue, (count, 8), "f4", data=buffer))

    parent = cl.Buffer(device.context, cl.mem_flags.READ_WRITE, 8192)
    first, again, later = (parent.get_sub_region(start, 4096) for start in (0, 0, 4096))
    cl.enqueue_copy(device.queue, parent, np.ones(2048, "float32"))
    assert refused(kernel, over(first, 3), indices, over(again, 4)) == ["run.overlap"]
    kernel.run_op(over(first, 3), indices, over(later, 4)).wait()
    host = np.zeros(32, "float32")
    twins = [cl.Buffer(device.context, cl.mem_flags.USE_HOST_PTR, hostbuf=host) for _ in range(2)]
    assert refused(kernel, over(twins[0], 3), indices, over(twins[1], 4)) == ["run.overlap"]
    flags = cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR
    frozen = over(cl.Buffer(device.context, flags, hostbuf=host), 4)
    assert refused(kernel, *rows()[:2], frozen) == ["run.read-only"]


def test_tensors_and_queues_of_another_context_are_refused():
    updates, indices, dst = rows()
    kernel = adder((updates, indices, dst))
    context = cl.Context([kernel.device.queue.device])
    queue = cl.CommandQueue(context)
    foreign = Tensor.from_numpy(updates.numpy(), device=acl.Device.from_queue(queue))
    assert refused(kernel, foreign, indices, dst) == ["run.device"]
    assert refused(kernel, updates, indices, dst, queue=queue) == ["run.queue"]
    flag = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    unordered = cl.CommandQueue(kernel.device.context, properties=flag)
    assert refused(kernel, updates, indices, dst, queue=unordered) == ["run.queue"]


def test_a_window_confines_the_writes_and_zero_init():
    tensors = rows()
    kernel = adder(tensors, zero_init=True)
    assert kernel.window[0] == (0, 4, 4)
    for outside in ([(0, 4), (0, 9)], [(0, 2), (0, 8)], [(0, 4)]):
        assert refused(kernel, *tensors, window=acl.Window(outside)) == ["run.window"]
    kernel.run_op(*tensors, window=acl.Window([(0, 4), (2, 5)]))
    expected = np.full((4, 8), 5)
    expected[:, 2:5] = [[0], [3], [0], [0]]
    np.testing.assert_array_equal(tensors[2].numpy(), expected)


def test_a_dynamic_window_is_open_until_there_are_tensors():
    kernel = adder((Info((3, None), "F32"), Info((3, 1), "S32"), Info((4, None), "F32")))
    assert kernel.window[1].end is None
    assert kernel.window_for(*rows())[1].end == 8


def test_raise_names_the_first_stray_and_writes_nothing():
    updates, _, dst = points()
    where = np.zeros((6, 2), "int32")
    where[2], where[3], where[5] = (-5, -6), (4, 6), (9, 9)
    tensors = updates, Tensor.from_numpy(where), dst
    with pytest.raises(IndexError, match=r"indices\[3, 1\] is 6, outside an axis of size 6"):
        adder(tensors, bounds="raise", wrap_negative=True).run_op(*tensors)
    assert not dst.numpy().any()


def test_run_op_returns_before_what_it_waits_for():
    tensors = rows()
    kernel = adder(tensors)
    kernel.run_op(*tensors).wait()
    gate = cl.UserEvent(kernel.device.context)
    try:
        event = kernel.run_op(*tensors, wait_for=[gate])
        assert event.command_execution_status != cl.command_execution_status.COMPLETE
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    assert tensors[2].numpy()[1, 0] == 11


def test_explain_accounts_for_every_variant():
    kernel = adder(rows(5000))
    explanation = kernel.explain()
    assert list(explanation.reasons) == [variant.name for variant in kernel.variants]
    assert explanation.variant == ("owner" if kernel.device.kind == "cpu" else "sort")
    assert "scatter.variant.any-order" in explanation.reasons["atomic"]
    assert "-DREDUCTION=ADD" in str(explanation)
    assert kernel.with_variant("sort").explain().scratch_bytes >= 5000 * 16
    with pytest.raises(acl.ValidationError) as refusal:
        kernel.with_variant("atomic")
    assert rules_of(refusal) == ["scatter.variant.any-order"]


def test_a_few_updates_into_a_huge_dst_need_little_scratch():
    infos = Info((100,), "F32"), Info((100, 1), "S32"), Info((2**27,), "F32")
    assert acl.ScatterKernel.configure(*infos).explain().scratch_bytes < 100_000


@pytest.mark.parametrize("variant", ["owner", "sort"], ids=["no scratch", "scratch"])
def test_kernels_that_share_a_program_take_turns_on_their_own_tensors(variant):
    calls = [rows(count) for count in (3, 3, 4)]
    first, second = (adder(calls[at]).with_variant(variant) for at in (0, 2))
    for at in (0, 0, 1, 0, 2, 0, 2, 2, 1):
        (second if at == 2 else first).run_op(*calls[at])
    assert [tensors[2].numpy()[1, 0] for tensors in calls] == [5 + 4 * 3, 5 + 2 * 3, 5 + 3 * 4]


def test_each_task_runs_once_however_many_there_are_and_on_any_queue(monkeypatch):
    device = acl.Device.from_queue(cl.CommandQueue(acl.Device.default().context))
    monkeypatch.setattr(device, "_info", attrs.evolve(device.info, compute_units=37))
    monkeypatch.setattr("acl_py.kernels.core.plan._TASK_ITEMS", 64)
    queues, calls = [device.queue, cl.CommandQueue(device.context)], []
    for count in (2, 5, 500):  # rows of 64 elements, so as many tasks, up to 37
        arrays = np.ones((count, 64), "f4"), np.arange(count)[:, None], np.zeros((count, 64), "f4")
        tensors = [Tensor.from_numpy(array, device=device) for array in arrays]
        kernel = adder(tensors, device=device).with_variant("owner")
        assert kernel.explain().launches[0].global_size == (min(count, 37),)
        calls.append((kernel, tensors))
    for turn in range(100):
        for number, (kernel, tensors) in enumerate(calls):
            kernel.run_op(*tensors, queue=queues[(turn // 3 + number) % 2])
    assert all((tensors[2].numpy() == 100).all() for _, tensors in calls)
