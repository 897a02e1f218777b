"""GatherND: read blocks of src at indexed places."""

from acl_py.kernels.common.indexed_copy import IndexedCopyKernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.gather_nd.cases import CASES
from acl_py.kernels.gather_nd.config import GatherNDConfig
from acl_py.kernels.gather_nd.reference import gather_nd


class GatherNDKernel(IndexedCopyKernel[GatherNDConfig]):
    """ONNX's GatherND: `dst[p] = src[p[:batch_dims] + tuple(indices[p])]`.

    Attributes of `validate` and `configure`:
        batch_dims: How many leading axes src and indices share.
        bounds: What an index outside its axis does: "skip" (zeros), "clip" or "raise".
        wrap_negative: Add the axis length, once, to a negative index.
    """

    validate, configure = entry_points(GatherNDConfig)
    reference = staticmethod(gather_nd)
    cases = CASES
