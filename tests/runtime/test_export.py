"""DLPack shares a CPU device's memory."""

import gc

import numpy as np
import pytest

import acl_py as acl
from acl_py.runtime import export

X = np.arange(12, dtype="float32").reshape(3, 4)
needs_keywords = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.2.5", reason="its from_dlpack is read-only, and plain"
)


@needs_keywords
def test_each_side_sees_the_other_s_writes_at_once():
    x = acl.zeros(2**22, "float32", device="cpu") + 1
    whole, part = np.from_dlpack(x), np.from_dlpack(x[::-2], copy=False)
    assert whole[-1] == 1
    x += 1
    assert part[0] == 2
    doubled, whole[-1] = x + x, 7
    assert (doubled[-1].item(), x[-1].item(), part[0]) == (4, 7, 7)
    assert not np.shares_memory(np.from_dlpack(x, copy=True), whole)


@pytest.mark.parametrize("key", [..., (slice(None, None, -1), 1), (1, 2), slice(0)])
def test_a_view_is_exported_and_outlives_its_tensor(key):
    array = np.from_dlpack(acl.asarray(X, device="cpu")[key])
    gc.collect(0)
    acl.asarray(-X, device="cpu")
    np.testing.assert_array_equal(array, X[key], strict=True)


def test_an_exported_array_is_known_to_overlap_its_tensor():
    x = acl.asarray(np.arange(10**5, dtype="float32"), device="cpu")
    acl.add(np.from_dlpack(x)[:-1], 0, out=x[1:])
    assert x.tolist() == [0, *range(10**5 - 1)]


@needs_keywords
def test_another_device_s_memory_is_copied_only_when_asked(monkeypatch):
    x = acl.asarray(X)
    monkeypatch.setattr(acl.Tensor, "__dlpack_device__", lambda self: export.DL_OPENCL)
    np.testing.assert_array_equal(np.from_dlpack(x, device="cpu"), X)
    assert x._memory.exported is None
    for keywords, cause in [({}, "device='cpu'"), ({"device": "cpu", "copy": False}, "a copy")]:
        with pytest.raises(BufferError, match=cause):
            np.from_dlpack(x, **keywords)
