"""The one-call functions behave as a NumPy user expects, on every kind of array."""

import gc
import tracemalloc

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

import acl_py as acl
from acl_py.testing import assert_same_bits

X = np.random.default_rng(0).standard_normal((6, 10)).astype(np.float32)
Y = X[::-1].copy()
RELATIONS = ["greater", "greater_equal", "less", "less_equal", "equal", "not_equal"]


class Foreign:
    """Another library's tensor, of which only DLPack is known."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **keywords):
        return self.array.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class Rebuildable(Foreign):
    def __array_namespace__(self):
        return Rebuildable

    @staticmethod
    def from_dlpack(array):
        return Rebuildable(array)


def resident(value):
    return acl.Tensor.from_numpy(value) if isinstance(value, np.ndarray) else value


def agrees(name, *arguments, rest=()):
    """The function gives NumPy's answer, from host arrays and from Tensors."""
    with np.errstate(all="ignore"):
        expected = np.array(getattr(np, name)(*arguments, *rest), order="C")
    function = getattr(acl, name)
    assert_same_bits(function(*arguments, *rest), expected, any_nan=True)
    assert_same_bits(np.asarray(function(*map(resident, arguments), *rest)), expected, any_nan=True)


@pytest.mark.parametrize("name", RELATIONS)
def test_integers_compare_exactly_with_any_python_scalar(name):
    values = np.array([0, 2, 3, 255], np.uint8)
    for scalar in (-1, 0, 2, 255, 256, 2**70, 2.5, 2.0, -0.5, 255.5, float("nan")):
        agrees(name, values, scalar)
        agrees(name, scalar, values)


@pytest.mark.parametrize("name", ["greater", "equal"])
def test_int64_and_uint64_compare_exactly(name):
    signed = np.array([[-1], [0], [2**63 - 1], [-(2**63)]])
    unsigned = np.array([0, 2**63 - 1, 2**63, 2**64 - 1], np.uint64)
    agrees(name, signed, unsigned)
    agrees(name, unsigned, signed)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("greater", (np.array([0.1], np.float32), 0.1)),
        ("greater", (np.array([0.1], np.float32), np.float64(0.1))),
        ("greater", (np.array([2**63 - 1]), 2.0**63)),
        ("greater", (2**70, 1)),
        ("add", (X, 1)),
        ("add", (X, np.arange(10, dtype=np.uint8))),
        ("add", (X > 0, Y > 0)),
        ("add", ([1.5], 2)),
        ("subtract", (3, np.array([4], np.uint8))),
        ("multiply", (X, Y)),
        ("divide", (np.array([1, 0, 7], np.uint8), np.array([3, 0, 0], np.uint8))),
        ("floor_divide", (X, 0.25)),
        ("remainder", (X, -0.25)),
        ("fmod", (X, -0.25)),
        ("logical_and", (np.array([0, np.nan, -0.0, 2], np.float32), True)),
        ("logical_or", (X > 0, Y > 0)),
        ("logical_not", (np.array([0, 1, 2], np.uint8),)),
        ("where", (X > 0, X, 0)),
        ("where", (X, 1, 2.5)),
        ("add", (X[:0], X[:1])),
    ],
)
def test_promotion(name, arguments):
    agrees(name, *arguments)


@pytest.mark.parametrize(
    ("name", "source", "rest"),
    [
        ("copy", X.T, ()),
        ("astype", X, ("float64",)),
        ("transpose", X.reshape(2, 3, 10), ((1, -1, 0),)),
        ("transpose", X[::-1, ::2], ()),
        ("broadcast_to", X[:, :1], ((2, 6, 4),)),
        ("tile", X[::-1], ((2, 1, 3),)),
        ("tile", X, (2,)),
        ("tile", X, ((0, 2),)),
        ("tile", X.ravel()[:32].reshape((2,) * 5), ((2, 3, 2, 2, 2),)),
    ],
)
def test_copies(name, source, rest):
    agrees(name, source, rest=rest)


def test_full_and_concatenate():
    assert_same_bits(acl.full((2, 3), -0.0, "float32"), np.full((2, 3), -0.0, "float32"))
    assert acl.full((6, 10), 3, out=resident(X)).numpy().tolist() == [[3] * 10] * 6
    parts = [X, X[:, :0], np.ones((6, 1), np.uint8), Y[:, ::-1]]
    assert_same_bits(acl.concatenate(parts, -1), np.concatenate(parts, -1))
    both = resident(X)
    acl.concatenate([both[3:], both[:3]], out=both)
    assert_same_bits(both.numpy(), np.roll(X, 3, 0))


@pytest.mark.parametrize(
    ("call", "error", "match"),
    [
        (lambda: acl.add(np.ones(1, "uint8"), 300), OverflowError, "300"),
        (lambda: acl.full(1, -1, "uint8"), OverflowError, "-1"),
        (lambda: acl.add(X, X.T), acl.ValidationError, "arithmetic.broadcast"),
        (lambda: acl.add(X, 1j), ValueError, "complex"),
        (lambda: acl.logical_or(["a"], True), ValueError, "unsupported dtype"),
        (lambda: acl.add(X, X, out=np.empty(X.shape)), ValueError, "out is float64"),
        (lambda: acl.add(X, X, out=np.broadcast_to(X, X.shape)), ValueError, "read-only"),
        (lambda: acl.add(X, X, out=[]), TypeError, "out must be"),
        (lambda: acl.add(np.ma.masked_less(X, 0), X), TypeError, "mask"),
        (lambda: acl.add(Foreign(X.astype(">f4")), X), TypeError, "DLPack"),
        (lambda: acl.broadcast_to(X, (10,)), acl.ValidationError, "copy.broadcast"),
        (lambda: acl.concatenate([]), ValueError, "at least one"),
        (lambda: acl.concatenate([X, X.T]), ValueError, "array 1 has shape"),
        (lambda: acl.tile(X, -1), ValueError, "negative"),
    ],
)
def test_bad_arguments_are_explained(call, error, match):
    with pytest.raises(error, match=match):
        call()


def awkward_copies(array):
    """Writable arrays equal to this one, that lie in memory in other ways."""
    room = np.zeros(array.nbytes + 1, np.uint8)
    copies = [
        np.zeros(array.shape[::-1], array.dtype).T,
        np.zeros((array.shape[0], 2 * array.shape[1]), array.dtype)[::-1, ::2],
        np.zeros(array.shape, array.dtype.newbyteorder()),
        np.ndarray(array.shape, array.dtype, room, 1),
        np.zeros(array.shape, [("value", array.dtype), ("flag", "u1")])["value"],
    ]
    for each in copies:
        each[...] = array
    return copies


def test_any_numpy_array_can_be_an_input_or_out():
    for awkward in awkward_copies(X):
        assert acl.add(awkward, Y, out=awkward) is awkward
        np.testing.assert_array_equal(awkward, X + Y)
    for awkward in awkward_copies(X):
        assert acl.scatter(awkward, [[1, 2]], 7, out=awkward)[1, 2] == 7
        awkward.flags.writeable = False
        assert_same_bits(acl.add(awkward, Y), awkward + Y)
        result = acl.scatter(awkward, [[1, 2]], X[1, 2])
        assert_same_bits(result, X)
        assert result.flags.writeable
        assert awkward[1, 2] == 7


@pytest.mark.parametrize("place", [np.copy, resident])
def test_out_may_overlap_an_input(place):
    values = np.arange(50_000, dtype=np.float32)
    array = place(values)
    acl.add(array[:-1], array[:0:-1], out=array[1:])
    assert np.asarray(array).tolist() == [0] + [49_999] * 49_999
    square = place(X[:, :6])
    assert_same_bits(np.asarray(acl.transpose(square, out=square)), X[:, :6].T.copy())


def test_dlpack_tensors_come_back_as_their_own_kind_where_possible():
    result = acl.add(X, Rebuildable(Y))
    assert isinstance(result, Rebuildable)
    assert_same_bits(result.array, X + Y)
    assert_same_bits(acl.add(Foreign(X.T), 1), (X.T + 1).copy())
    out = Foreign(np.zeros_like(X))
    assert acl.add(X, Y, out=out) is out
    assert_same_bits(out.array, X + Y)


def test_pyopencl_arrays_stay_on_their_queue_and_their_events_are_awaited():
    context = acl.Device.default().context
    queue, other = cl.CommandQueue(context), cl.CommandQueue(context)
    array = pyopencl.array.zeros(queue, X.shape, X.dtype)
    acl.add(array, array).finish()
    gate = cl.UserEvent(context)
    array.add_event(cl.enqueue_copy(other, array.data, X, wait_for=[gate], is_blocking=False))
    try:
        result = acl.add(array, array)
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
        other.flush()
    assert result.queue == queue
    assert_same_bits(result.get(), X + X)
    assert acl.add(result, result, out=array) is array
    assert_same_bits(array.get(), 4 * X)


def test_a_host_array_may_change_as_soon_as_the_call_returns():
    values = np.ones(2**22, np.float32)
    result = acl.add(values, resident(values))
    values[-1] = 5
    del values
    gc.collect()
    assert (result.numpy() == 2).all()


def test_a_cpu_device_works_in_numpy_memory(monkeypatch):
    values = np.ones((1024, 1024), np.float32)
    values.flags.writeable = False
    acl.add(values, values, device="cpu")
    monkeypatch.delattr(cl, "enqueue_copy")
    tracemalloc.start()
    try:
        result = acl.add(values.T, values[::-1], device="cpu")
        acl.add(values, values, out=result, device="cpu")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 1.5 * result.nbytes
    assert (result == 2).all()


def test_a_repeated_call_on_tensors_describes_and_allocates_nothing(monkeypatch):
    x, y, out, mask = map(resident, (X, Y, X, X > 0))
    rows, row, tall = map(resident, (np.array([[1], [4]]), X[0], np.vstack([X, X])))
    turned = resident(X.T)

    def calls():
        acl.greater(x, 0.5, out=mask)
        acl.where(mask, x, y, out=out)
        acl.add(x, 1, out=out)
        acl.transpose(turned, out=out)
        acl.tile(x, (2, 1), out=tall)
        acl.concatenate([x, y], out=tall)
        acl.full(X.shape, 2, out=out)
        acl.scatter(out, rows, row, bounds="skip", out=out)

    calls()
    monkeypatch.delattr(acl.TensorInfo, "_check_addresses")
    monkeypatch.delattr(acl.Tensor, "empty")
    calls()
    monkeypatch.undo()
    assert_same_bits(out.numpy()[3:5], np.stack([np.full(10, 2, "float32"), X[0]]))


@pytest.mark.parametrize("dtype", ["float32", "int16"], ids=["as they are", "promoted"])
def test_a_repeated_call_follows_its_arguments_and_their_values(dtype):
    a, b, out = (acl.Tensor.from_numpy(each) for each in (X, Y.astype(dtype), X))
    for lhs, rhs in [(a, b), (b, a), (a, a), (a, out), (out, out)] * 3:
        expected = lhs.numpy() - rhs.numpy()
        assert acl.subtract(lhs, rhs, out=out) is out
        assert_same_bits(out.numpy(), expected)
        acl.add(b, 1, out=b)


def test_a_repeated_call_tells_keywords_and_types_apart():
    a, b, out = (acl.Tensor.from_numpy(each) for each in (X, Y, X))
    for _ in range(2):
        assert_same_bits(acl.subtract(lhs=a, rhs=b, out=out).numpy(), X - Y)
        assert_same_bits(acl.subtract(rhs=a, lhs=b, out=out).numpy(), Y - X)
        assert_same_bits(acl.shuffle_channels(a, group=1, out=out).numpy(), X)
        with pytest.raises(acl.ValidationError, match="group"):
            acl.shuffle_channels(a, group=True, out=out)


def test_a_repeated_scatter_starts_from_data_and_checks_its_indices():
    arrays = np.zeros(3, "float32"), np.int32([[1]]), np.float32([2]), np.zeros(3, "float32")
    data, indices, updates, out = map(acl.Tensor.from_numpy, arrays)
    for times in (1, 2, 3):
        acl.scatter(data, indices, updates, reduction="add", out=data)
        acl.scatter(data, indices, updates, reduction="add", out=out)
        assert (data.numpy()[1], out.numpy()[1]) == (2 * times, 2 * times + 2)
    acl.full((1, 1), 3, out=indices)
    with pytest.raises(IndexError):
        acl.scatter(data, indices, updates, reduction="add", out=data)


@pytest.mark.slow
def test_every_byte_of_a_bool_that_is_not_zero_is_the_same_true():
    raw = np.uint8([0, 1, 2, 0, 255, 128, 0, 3] * 9)
    odd, plain = raw.view(bool), raw != 0
    calls = [
        acl.argmax,
        lambda x: acl.argmin(x[1:3][::-1]),
        lambda x: acl.top_k(x, 9)[1],
        lambda x: acl.top_k(x, 70, largest=False)[1],
        lambda x: acl.search_sorted(x[[0, 4, 2, 1]], x, right=True),
        lambda x: acl.equal(x, x[::-1]),
        lambda x: acl.multiply(x, x[::-1]),
        lambda x: acl.astype(x, "float32"),
        lambda x: acl.scatter(x, [[2], [4]], x[[5, 1]], reduction="mul"),
    ]
    for call in calls:
        assert call(odd).tolist() == call(plain).tolist()
    assert acl.argmax(odd) == np.argmax(odd)


class Negated(Foreign):
    """Like PyTorch's `z.conj().imag`, whose memory holds the values with the other sign."""

    def is_neg(self):
        return True

    def clone(self):
        return Foreign(-self.array)


def test_a_lazily_negated_tensor_is_read_with_its_sign_and_never_written():
    assert_same_bits(acl.copy(Negated(X)), -X)
    with pytest.raises(ValueError, match="negated"):
        acl.copy(X, out=Negated(X.copy()))
