"""`Guarded`: a tensor whose surroundings show a stray write."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.tensor_info import TensorInfo
from acl_py.testing.bitwise import assert_same_bits, bits

if TYPE_CHECKING:
    from acl_py.runtime.device import Device

GUARD = 64  # elements on each side of a tensor; a multiple of every vector width
_NOISE = np.frombuffer(np.random.default_rng(0).bytes(2**16), np.uint8)


class Guarded:
    """A tensor in the middle of a buffer of random bytes.

    A simulator gets a buffer with no margin, since it reports even a read outside one.

    Attributes:
        tensor: Laid out as `info` says, at a larger offset.
        values: What it held at first, which differs from what was given in a broadcast view.
    """

    def __init__(
        self,
        info: TensorInfo,
        values: ArrayLike | None = None,
        *,
        device: Device | str | None = None,
    ) -> None:
        from acl_py.runtime.device import as_device
        from acl_py.runtime.tensor import Tensor

        target = as_device(device)
        margin = 0 if target.info.simulator else GUARD
        self._info = info.replace(offset=info.offset + margin)
        self._region = self._info.region
        nbytes = self._info.nbytes + margin * info.dtype.itemsize
        self._image = np.resize(_NOISE[:nbytes], nbytes).view(info.dtype)
        if values is not None:
            bits(elements_of(self._image, self._region))[...] = bits(np.asarray(values, info.dtype))
        self.values = elements_of(self._image, self._region).copy()
        self._whole = Tensor.from_numpy(self._image, device=target)
        self.tensor = self._whole._view(self._info)

    def read(self) -> NDArray[Any]:
        """What it holds now. Raises AssertionError if any other byte of the buffer changed."""
        image = self._whole.numpy()
        view = elements_of(image, self._region)
        values = view.copy()
        bits(view)[...] = bits(self.values)
        if image.tobytes() != self._image.tobytes():
            at = int(np.argmax(bits(image) != bits(self._image))) - self._region.start
            raise AssertionError(f"memory outside the tensor changed, {at} elements from its first")
        return values

    def assert_holds(self, expected: NDArray[Any], *, any_nan: bool = False) -> None:
        """The tensor equals `expected`, and every other byte of the buffer is as it was."""
        assert_same_bits(self.read(), expected, any_nan=any_nan)

    def assert_unchanged(self) -> None:
        self.assert_holds(self.values)


def as_held(info: TensorInfo, values: NDArray[Any]) -> NDArray[Any]:
    """What a tensor holds once `values` is written to it: a broadcast view keeps only some."""
    if info.layout is not None:
        return values
    view = elements_of(np.empty(info.nbytes // info.dtype.itemsize, info.dtype), info.region)
    view[...] = values
    return view.copy()


def has_own_addresses(info: TensorInfo) -> bool:
    """Whether no two elements share an address, found by writing a different number to each."""
    if info.layout is not None:
        return True
    numbers = np.arange(info.size).reshape(info.sizes)
    return np.array_equal(as_held(info.replace(dtype=numbers.dtype), numbers), numbers)


def elements_of(image: NDArray[Any], region: Any) -> NDArray[Any]:
    """The view of a flat array that a region describes."""
    if 0 in region.shape:
        return np.empty(region.shape, image.dtype)
    size = image.itemsize
    strides = [stride * size for stride in region.strides]
    return np.ndarray(region.shape, image.dtype, image, region.start * size, strides)
