"""Tensor and Device."""

import operator

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

import acl_py as acl
from acl_py import Tensor
from acl_py import TensorInfo as Info

ARRAY = np.arange(24, dtype="int32").reshape(2, 3, 4)


@pytest.mark.parametrize(
    "arrangement",
    [
        {},
        {"padding": ((1, 0), (0, 2), (3, 1)), "layout": (2, 0, 1), "offset": 3},
        {"strides": (-24, 8, -2), "offset": 30},
    ],
)
def test_values_survive_any_arrangement_and_view(arrangement):
    tensor = Tensor.from_numpy(ARRAY.astype(">i4"), Info((2, None, 4), "int32", **arrangement))
    np.testing.assert_array_equal(tensor.numpy(), ARRAY, strict=True)
    for key in (1, (..., slice(None, None, -2)), (0, None, slice(1, None)), (1, 2, 3), slice(0)):
        np.testing.assert_array_equal(tensor[key].numpy(), ARRAY[key], strict=True)
    np.testing.assert_array_equal(tensor.transpose()[1:].numpy(), ARRAY.T[1:])
    np.testing.assert_array_equal(tensor.transpose((1, -1, 0)), ARRAY.transpose(1, 2, 0))


def test_from_numpy_copies_and_lays_out_memory_as_the_info_says():
    values = np.array([[1, 2], [3, 4]], "int8")
    tensor = Tensor.from_numpy(
        values, Info((2, 2), "int8", padding=((0, 1), (0, 0)), layout=(1, 0))
    )
    values[...] = 0
    raw = np.empty(6, "int8")
    cl.enqueue_copy(tensor.device.queue, raw, tensor.to_pyopencl().base_data)
    assert raw.tolist() == [1, 3, 0, 2, 4, 0]


@pytest.mark.parametrize(
    ("info", "cause"),
    [
        (Info((2, 3), "int32"), "shape"),
        (Info((2, 3, 4), "int8"), "astype"),
        (Info((2, 3, 4), "int32", strides=(0, 4, 1)), "different values one address"),
    ],
)
def test_from_numpy_never_loses_a_value(info, cause):
    with pytest.raises(ValueError, match=cause):
        Tensor.from_numpy(ARRAY, info)


def test_empty_and_rank_0_tensors():
    assert Tensor.from_numpy(np.zeros((0, 3), "float16")).numpy().shape == (0, 3)
    assert Tensor.from_pyopencl(Tensor.empty(Info((0,), "bool")).to_pyopencl()).shape == (0,)
    np.testing.assert_array_equal(Tensor.from_numpy(np.uint8(7)).numpy(), np.uint8(7), strict=True)
    with pytest.raises(ValueError, match="dynamic"):
        Tensor.empty(Info((None,), "bool"))


def test_pyopencl_arrays_share_memory_both_ways():
    queue = cl.CommandQueue(acl.Device.default().context)
    array = cl.array.to_device(queue, ARRAY)
    tensor = Tensor.from_pyopencl(array[1].T)
    assert tensor.device.queue == queue
    np.testing.assert_array_equal(tensor.numpy(), ARRAY[1].T)
    acl.scatter(tensor, [[3, 2]], -1, out=tensor)
    assert array.get()[1, 2, 3] == -1
    back = tensor[1:].to_pyopencl()
    assert (back.base_data, back.offset, back.strides) == (array.base_data, 52, (4, 16))


def test_devices_are_found_by_kind_name_and_queue():
    device = acl.Device.default()
    assert device in acl.Device.all()
    assert acl.Device.find(device.name.upper()) is acl.Device.from_queue(device.queue) is device
    assert acl.Device.find(device.kind).kind == device.kind
    with pytest.raises(acl.DeviceError, match="this machine has"):
        acl.Device.find("abacus")
    with pytest.raises(TypeError, match="from_queue"):
        Tensor.from_numpy(ARRAY, device=device.queue)


@pytest.mark.parametrize("name", ["eq", "ne", "lt", "le", "gt", "ge"])
def test_comparisons_are_elementwise_and_stay_on_the_device(name):
    compare, tensor = getattr(operator, name), Tensor.from_numpy(ARRAY)
    for other, plain in ((5, 5), ([0, 1, 6, 3],) * 2, (tensor[1], ARRAY[1]), (ARRAY[1],) * 2):
        result = compare(tensor, other)
        assert isinstance(result, Tensor)
        np.testing.assert_array_equal(result.numpy(), compare(ARRAY, plain), strict=True)
    np.testing.assert_array_equal(compare(5.5, tensor).numpy(), compare(5.5, ARRAY), strict=True)


def test_a_tensor_is_searched_by_value_and_hashed_by_identity():
    tensor, twin = Tensor.from_numpy(ARRAY), Tensor.from_numpy(ARRAY)
    assert acl.where(tensor == 0, -1, tensor).numpy()[0, 0].tolist() == [-1, 1, 2, 3]
    assert [value in tensor for value in (23, 24, None, "3")] == [True, False, False, False]
    assert 0 in tensor[0, 0, 0]
    assert (operator.eq(tensor, None), operator.ne(tensor, None)) == (False, True)
    assert {tensor: 1, twin: 2}[tensor] == 1
