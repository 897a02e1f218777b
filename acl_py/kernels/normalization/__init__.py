"""Normalization: layer, RMS, instance and group normalisation, and division by a norm."""

from collections.abc import Mapping, Sequence

from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.normalization.cases import CASES
from acl_py.kernels.normalization.config import BY_CHANNEL, NormalizationConfig
from acl_py.kernels.normalization.reference import reference
from acl_py.kernels.normalization.variants import VARIANTS, normalized_axes


class NormalizationKernel(Kernel[NormalizationConfig]):
    """`dst = normalised(src) * weight + bias`, where each row is normalised by its own statistics.

    A row is the `n` elements `x` along `axes`. For "instance" and "group", src is (batch, channels,
    ...), and a row is all of one channel, or of one group of neighbouring channels, in one item of
    the batch. Each sum is pairwise and in row-major order, as in `ReductionKernel`.

    "layer", "instance" and "group" give `y * (1 / sqrt(sum(y * y) / n + epsilon))`, where
    `y = x - sum(x) / n`. "rms" gives the same with `y = x`. "l2" gives
    `x / max(sqrt(sum(x * x)), epsilon)`, and "l1" gives `x / max(sum(abs(x)), epsilon)`; both give
    zeros if that divisor is 0. No step is fused. float16 is computed as float32 and rounded once.

    `weight` and `bias` are each optional. They are vectors of the channels for "instance" and
    "group", and otherwise broadcast to src. dst may be src itself.

    Attributes of `validate` and `configure`:
        operation: "layer", "rms", "instance", "group", "l1" or "l2".
        axes: Those of a row, in any order. They may be negative. None stands for the last, and is
            the only value for "instance" and "group".
        groups: For "group", how many. It must divide the channels.
        epsilon: It is rounded to float32, unless src is float64.
    """

    validate, configure = entry_points(NormalizationConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = CASES
    uncut_axes = staticmethod(normalized_axes)

    @staticmethod
    def followed_axes(config: NormalizationConfig) -> Mapping[str, Sequence[int | None]]:
        return {"weight": [1], "bias": [1]} if config.operation in BY_CHANNEL else {}
