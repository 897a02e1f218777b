"""Running totals along an axis."""

from typing import Any

from numpy.typing import DTypeLike

from acl_py.dtypes import as_dtype
from acl_py.functions._support.call import Call, DeviceLike, Run
from acl_py.functions._support.function import function
from acl_py.kernels.scan import ScanKernel

_WIDEST = {"b": "int64", "i": "int64", "u": "uint64"}


@function
def cumsum(
    src: Any,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """The cumulative sum, as `numpy.cumsum` gives, except that floats are added pairwise.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        axis: With None, it runs through all of `src` in row-major order.
        dtype: What `src` is first cast to, as by `astype`. By default floats keep their dtype,
            unsigned integers become uint64, and other integers and bools int64.
        out: Receives the result. It may overlap `src`, at the cost of a copy.
        device: By default, that of the arguments, or else `Device.default()`.

    The other arguments are `ScanKernel`'s attributes.
    """
    call = Call(device, out)
    source = call.read(src)
    if axis is None or not source.shape:
        source = call.flatten(source)
    wanted = as_dtype(_WIDEST.get(source.dtype.kind, source.dtype) if dtype is None else dtype)
    if wanted != as_dtype(source.dtype):
        source = call.cast(call.upload(source), wanted)
    attributes = {"exclusive": exclusive, "reverse": reverse}
    return call.finish(ScanKernel, source, axis=0 if axis is None else axis, **attributes)
