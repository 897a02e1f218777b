"""LocalResponseNorm: each element is scaled by its neighbours across the channels."""

from acl_py.kernels.common.row_wise.cases import draw_channels, mostly_finite
from acl_py.kernels.core.cases import Cases, Draw, Tail
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.local_response_norm.config import LocalResponseNormConfig
from acl_py.kernels.local_response_norm.general import GENERAL
from acl_py.kernels.local_response_norm.reference import reference
from acl_py.tensor_info import TensorInfo


def _build(draw: Draw) -> LocalResponseNormConfig:
    return LocalResponseNormConfig(
        draw_channels(draw, draw.size()),
        size=draw.choice((1, 2, 3, 4, 5, 6, 31, 1024)),
        alpha=draw.choice((1.0, 1e-4, 3.0, 0.0, -0.3, 1e300)),
        beta=draw.choice((0.75, 0.5, 2.0, 0.0, -1.3)),
        k=draw.choice((1.0, 2.0, 0.0, -0.0, -1.0)),
        longer_side=draw.choice(("after", "before")),
    )


class LocalResponseNormKernel(Kernel[LocalResponseNormConfig]):
    """`dst = src / pow(k + alpha / size * s, beta)`, where `s` sums squares of nearby channels.

    src is (batch, channels, ...). The window is `size` channels around the element's own, less any
    that do not exist. Their squares are added from the first to the last, and no step is fused.
    float16 is computed as float32 and rounded once.

    Attributes of `validate` and `configure`:
        size: The channels in a window, at most 1,024.
        alpha: `alpha / size`, `beta` and `k` are rounded to float32, unless src is float64.
        beta: The exponent.
        k: What ONNX calls the bias.
        longer_side: Where a window of even size has one more channel: "after" the element's own as
            in ONNX, or "before" it as in PyTorch.
    """

    validate, configure = entry_points(LocalResponseNormConfig)
    reference = staticmethod(reference)
    variants = (GENERAL,)
    cases = Cases(
        example=LocalResponseNormConfig(TensorInfo((1, 8, 4, 4), "float32")),
        build=_build,
        data=mostly_finite,
        keeps_nan_bits=lambda config: True,
        zero_terms=lambda config, arrays: {"src": Tail(1), "dst": Tail(1)},
    )

    @staticmethod
    def uncut_axes(config: LocalResponseNormConfig) -> tuple[int]:
        return (1,)
