"""ScatterElements: write or reduce single elements into dst along one axis."""

from collections.abc import Collection

from acl_py.kernels.common.clear import ZERO_INIT
from acl_py.kernels.common.indices import bounds_guard
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.scatter.reset import reset_picked
from acl_py.kernels.scatter_elements.cases import CASES
from acl_py.kernels.scatter_elements.config import ScatterElementsConfig
from acl_py.kernels.scatter_elements.geometry import picks
from acl_py.kernels.scatter_elements.reference import reference
from acl_py.kernels.scatter_elements.variants import VARIANTS


class ScatterElementsKernel(Kernel[ScatterElementsConfig]):
    """ONNX's ScatterElements, in place: an update goes to its own position, with the coordinate
    along `axis` replaced by its index.

    Attributes of `validate` and `configure`:
        axis: The axis of dst that the indices pick along. It may be negative.

    The other attributes, and the order of the updates, are as in `ScatterKernel`.
    """

    validate, configure = entry_points(ScatterElementsConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = CASES
    preludes = (ZERO_INIT, reset_picked(picks))
    guard = bounds_guard(lambda config: (config.dst.shape[config.axis],))

    @staticmethod
    def uncut_axes(config: ScatterElementsConfig) -> Collection[int]:
        sizes = enumerate(zip(config.indices.shape, config.dst.shape, strict=True))
        return {config.axis % config.dst.rank} | {axis for axis, (n, m) in sizes if n != m}
