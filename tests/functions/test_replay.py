"""A call that is like an earlier one skips its planning, and gives what it would have."""

import threading

import numpy as np
import pyopencl as cl
import pytest

import acl_py as acl
from acl_py.functions._support.call import Call, Run
from acl_py.functions._support.function import function
from acl_py.kernels.copy import CopyKernel
from acl_py.runtime.launches import Launcher
from acl_py.runtime.spares import Spares

X = np.arange(12, dtype="float32")
resident = acl.Tensor.from_numpy


def test_new_tensors_of_known_descriptions_need_no_planning(monkeypatch):
    def calls(n):
        x, y, small = resident(X + n), resident(X * n), resident(X.astype("int16") + n)
        results = [acl.subtract(x, y), acl.subtract(y, x), acl.subtract(x, x), acl.subtract(n, x)]
        return [*results, acl.subtract(small, y), acl.subtract(x, y, out=x), acl.subtract(x, 1)]

    calls(2)
    monkeypatch.delattr(Call, "kernel")
    for results in [calls(2) for _ in range(3)]:
        x, y = X + 2, X * 2
        expected = [x - y, y - x, x - x, 2 - x, x - y, x - y, x - y - 1]
        np.testing.assert_array_equal([each.numpy() for each in results], expected)


def test_calls_that_alternate_between_like_tensors_each_write_their_own():
    (a, b), indices = (resident(X.copy()) for _ in "ab"), resident(np.int32([[1], [1], [5]]))
    updates = resident(np.float32([1, 2, 4]))
    for x in (a, a, a, b, b, a, b, b, b):
        acl.scatter(x, indices, updates, reduction="mean", bounds="skip", out=x)
        acl.add(x, x, out=x)
    for x, count in (a, 4), (b, 5):
        expected = X.copy()
        for _ in range(count):
            expected[[1, 5]] = (expected[1] + 1 + 2) / 3, (expected[5] + 4) / 2
            expected *= 2
        np.testing.assert_array_equal(x.numpy(), expected)


def test_both_operands_may_take_the_same_cast():
    for n in range(1, 5):
        a, b = (resident(np.int16(each)) for each in ([6 * n, n], [3, 2 * n]))
        assert acl.divide(a, b).numpy().tolist() == [2 * n, 0.5]


def test_an_overlap_is_noticed_after_like_calls_that_had_none():
    for same in (False, False, False, True, True, True):
        x, y = resident(X), resident(X)
        out = (x if same else y)[1:]
        assert acl.subtract(x[:-1], 1, out=out).numpy().tolist() == (X[:-1] - 1).tolist()


def test_a_function_that_reads_a_tensor_is_planned_each_time():
    @function
    def repeated(src):
        call = Call(None, None)
        result = call.empty(acl.TensorInfo((int(call.read(src).numpy()),), src.dtype))
        return Run(call, call.kernel(CopyKernel, src.info, result.info), [src, result])

    assert [len(repeated(resident(np.float32(n)))) for n in (1, 2, 3)] == [1, 2, 3]


def test_threads_share_a_replay():
    def work(x):
        for _ in range(200):
            acl.subtract(x, 1, out=x)

    tensors = [resident(X * n) for n in range(3)]
    threads = [threading.Thread(target=work, args=(x,)) for x in tensors]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    np.testing.assert_array_equal([x.numpy() for x in tensors], [X * n - 200 for n in range(3)])


@pytest.mark.parametrize("keeper", [None, "view", "pyopencl", "queue"])
def test_a_buffer_is_reused_only_if_nothing_else_can_be_using_it(keeper):
    x = resident(X)
    buffer, kept = x._memory.buffer, None
    if keeper == "queue":
        other = cl.CommandQueue(x.device.context)
        acl.CopyKernel.configure(x.info, x.info).run_op(x, kept := resident(X), queue=other)
    elif keeper:
        kept = x[1:] if keeper == "view" else x.to_pyopencl()
    del x
    assert (resident(X)._memory.buffer is buffer) == (kept is None)


def test_spares_stay_within_their_limit():
    spares = Spares(10**5)
    for nbytes in (60_000, 50_000, 10**5 + 1):
        spares.give(nbytes, nbytes, None)
    assert [spares.take(n) for n in (60_000, 10**5 + 1, 50_000)] == [None, None, (50_000, None)]


def test_an_operator_in_place_is_one_launch(monkeypatch):
    x, y, launches = acl.zeros(9, "float32"), acl.ones(9, "float32"), []
    for name in ("with_event", "without_event"):
        launch = getattr(Launcher, name)
        monkeypatch.setattr(Launcher, name, lambda *a, f=launch: launches.append(f) or f(*a))
    for _ in range(4):  # planned, recorded and replayed
        x += y
    assert (len(launches), x.tolist()) == (4, [4] * 9)
