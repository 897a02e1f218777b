"""Gather: read slices of src along one axis, by index."""

from acl_py._moved import forward
from acl_py.kernels.common.indexed_copy import IndexedCopyKernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.gather.cases import CASES
from acl_py.kernels.gather.config import GatherConfig
from acl_py.kernels.gather.reference import gather


class GatherKernel(IndexedCopyKernel[GatherConfig]):
    """`numpy.take`, and ONNX's Gather: the axes of indices take the place of one axis of src.

    Attributes of `validate` and `configure`:
        axis: The axis of src that the indices pick along. It may be negative.
        bounds: What an index outside the axis does: "skip" (zeros), "clip" or "raise".
        wrap_negative: Add the axis length, once, to a negative index.
    """

    validate, configure = entry_points(GatherConfig)
    reference = staticmethod(gather)
    cases = CASES


__getattr__ = forward(__name__)
