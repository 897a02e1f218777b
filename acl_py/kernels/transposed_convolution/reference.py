"""TransposedConvolution in plain NumPy."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.epilogue import Epilogue
from acl_py.kernels.common.exact import widened
from acl_py.kernels.common.references import require, require_per_axis
from acl_py.kernels.convolution.reference import finished, floats, require_groups, weighted


def reference(
    src: ArrayLike,
    weight: ArrayLike,
    bias: ArrayLike | None = None,
    *,
    stride: Any = 1,
    dilation: Any = 1,
    pad_before: Any = 0,
    pad_after: Any = 0,
    output_padding: Any = 0,
    groups: int = 1,
    epilogue: Epilogue | None = None,
) -> NDArray[Any]:
    """What dst holds afterwards, as a new array."""
    src, weight = floats(src, weight)
    fits = 3 <= src.ndim == weight.ndim <= 5 and len(weight) == src.shape[1]
    require(fits, f"src is {src.shape} and weight is {weight.shape}")
    require_groups(groups, len(weight))
    inputs, outputs, *window = weight.shape
    least = {"window": 1, "stride": 1, "dilation": 1, "pad": 0, "other pad": 0, "output_padding": 0}
    given = zip(
        least, (window, stride, dilation, pad_before, pad_after, output_padding), strict=True
    )
    columns = [require_per_axis(name, value, len(window), least[name]) for name, value in given]
    sizes, phases = [], []
    for size, taps, step, apart, before, after, more in zip(src.shape[2:], *columns, strict=True):
        full = (size - 1) * step + (taps - 1) * apart + 1 + more
        require(before + after <= full < 2**31, f"cannot trim {before} and {after} from {full}")
        sizes.append(full - before - after)
        phases.append(_phases(sizes[-1], taps, step, apart, before))

    total = np.zeros((len(src), groups * outputs, *sizes), widened(src).dtype)
    filters = widened(weight).reshape(groups, inputs // groups, outputs, *window).swapaxes(1, 2)
    filters = filters.reshape(groups * outputs, inputs // groups, *window)
    for phase in itertools.product(*phases) if total.size else ():
        places, reaching, indices = zip(*phase, strict=True)
        part = weighted(widened(src), filters[..., *np.ix_(*reaching)], groups, indices)
        total[..., *np.ix_(*places)] = part
    return finished(total, bias, src.dtype, epilogue)


def _phases(size: int, taps: int, stride: int, dilation: int, before: int) -> Any:
    """Places that the same taps reach, those taps, and the index into src of each."""
    for first in range(min(size, stride)):
        places = np.arange(first, size, stride)
        index, rest = np.divmod(places[:, None] + before - np.arange(taps) * dilation, stride)
        if (reaching := np.flatnonzero(rest[0] == 0)).size:
            yield places, reaching, index[:, reaching]
