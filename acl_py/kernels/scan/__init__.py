"""Scan: the cumulative sum along an axis."""

from collections.abc import Collection

from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.scan.cases import CASES
from acl_py.kernels.scan.config import ScanConfig
from acl_py.kernels.scan.reference import reference
from acl_py.kernels.scan.variants import VARIANTS


class ScanKernel(Kernel[ScanConfig]):
    """The cumulative sum along an axis: element i of dst is the sum of the first i + 1 of src.

    Each has the bits of the pairwise sum of those elements alone. Cut them into blocks by the
    binary digits of their count, the largest first, so that 13 is 8 + 4 + 1. Each block is added
    up as a balanced tree, and the result is `B8 + (B4 + B1) + 0` (Sklansky's scan). So the last
    element equals the sum, and on non-negative input no element is less than the one before.

    float16 is computed as float32 and rounded once for each element. Integers wrap.

    Attributes of `validate` and `configure`:
        axis: The axis to add along. It may be negative.
        exclusive: Element i is the sum of the first i, so that the first is 0.
        reverse: Count from the end of the axis, in src and in dst.
    """

    validate, configure = entry_points(ScanConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = CASES

    @staticmethod
    def uncut_axes(config: ScanConfig) -> Collection[int]:
        return (config.axis % config.src.rank,)
