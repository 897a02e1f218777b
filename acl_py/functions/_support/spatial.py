"""What convolutions and pooling share: a window over the last axes, with or without a batch."""

from collections.abc import Callable, Sequence
from typing import Any

from acl_py.functions._support.call import Array, Call, Run
from acl_py.functions._support.function import function
from acl_py.functions._support.padding import Ints, Padding, for_each_axis, pads
from acl_py.kernels import Kernel

_PER_AXIS = ("kernel_size", "stride", "dilation", "output_padding")


def named(body: Callable[..., Run], axes: int) -> Callable[..., Any]:
    """The public function for so many spatial axes, as `conv2d` is of `conv`."""
    body.__name__ = body.__qualname__ = f"{body.__name__}{axes}d"
    return function(body)


def finish_spatial(
    call: Call,
    kind: type[Kernel[Any]],
    axes: int,
    operands: Sequence[Array],
    window: Ints,
    padding: Padding,
    how: dict[str, Any],
) -> Run:
    """`Call.finish`, given the kernel's attributes but for its pads."""
    shape = operands[0].shape
    if len(shape) - axes not in (1, 2):
        raise ValueError(
            f"for a {axes}-D window, input needs {axes + 2} axes, or {axes + 1} without a batch, "
            f"got shape {shape}"
        )
    how = how | {name: for_each_axis(how[name], axes) for name in _PER_AXIS if name in how}
    window, padding = for_each_axis(window, axes), for_each_axis(padding, axes)
    how |= pads(padding, shape[-axes:], window, how["stride"], how["dilation"])
    finish = call.finish if len(shape) == axes + 2 else call.finish_unbatched
    return finish(kind, *operands, **how)
