"""Pooling, with the names and arguments of `torch.nn.functional`."""

from collections.abc import Callable
from typing import Any

from acl_py.functions._support.call import Call, DeviceLike, Run, out_pair
from acl_py.functions._support.padding import Ints, Padding
from acl_py.functions._support.spatial import finish_spatial, named
from acl_py.kernels import Kernel
from acl_py.kernels.pooling import PoolingKernel, PoolingPositionsKernel


def _max_pooling(axes: int) -> Callable[..., Any]:
    def max_pool(
        input: Any,
        kernel_size: Ints,
        stride: Ints | None = None,
        padding: Padding = 0,
        dilation: Ints = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
        *,
        out: Any = None,
        device: DeviceLike = None,
    ) -> Run:
        """The maximum of each window. See `PoolingKernel`.

        Args:
            input: (N, C, *spatial), or without N.
            kernel_size: One integer, or one for each spatial axis, as `stride` and `dilation` are.
            stride: By default, `kernel_size`.
            padding: One integer, or for each axis an integer or a (before, after) pair, or "same"
                or "valid".
            return_indices: Return a pair, whose second is each maximum's int64 position in its
                plane. `out` is then a pair too.
        """
        call = Call(device, *(out_pair(out) if return_indices else [out]))
        kind: type[Kernel[Any]] = PoolingPositionsKernel if return_indices else PoolingKernel
        how = _window(kernel_size, stride, dilation, ceil_mode)
        return finish_spatial(call, kind, axes, [call.read(input)], kernel_size, padding, how)

    return named(max_pool, axes)


def _average_pooling(axes: int) -> Callable[..., Any]:
    def avg_pool(
        input: Any,
        kernel_size: Ints,
        stride: Ints | None = None,
        padding: Padding = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        *,
        dilation: Ints = 1,
        out: Any = None,
        device: DeviceLike = None,
    ) -> Run:
        """The average of each window, with arguments like `max_pool2d`'s. See `PoolingKernel`."""
        call = Call(device, out)
        how = _window(kernel_size, stride, dilation, ceil_mode)
        how |= {"mode": "average", "count_include_pad": count_include_pad}
        operands = [call.read(input)]
        return finish_spatial(call, PoolingKernel, axes, operands, kernel_size, padding, how)

    return named(avg_pool, axes)


def _window(size: Ints, stride: Ints | None, dilation: Ints, ceil_mode: bool) -> dict[str, Any]:
    stride = size if stride is None else stride
    return {"kernel_size": size, "stride": stride, "dilation": dilation, "ceil_mode": ceil_mode}


max_pool1d, max_pool2d, max_pool3d = map(_max_pooling, (1, 2, 3))
avg_pool1d, avg_pool2d, avg_pool3d = map(_average_pooling, (1, 2, 3))
