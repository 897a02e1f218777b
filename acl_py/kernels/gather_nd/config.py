"""GatherND's operands, attributes and rules."""

import attrs

from acl_py.kernels.common.indexed_copy.rules import dst, indices, result_rules, src
from acl_py.kernels.common.indices import Bounds
from acl_py.tensor_info import Shape, TensorInfo
from acl_py.validate import Attribute, Config, OptionalInfo, Rule, dynamic_function, inferred

batch_dims = Attribute("batch_dims")


@dynamic_function
def _ends_static(shape: Shape) -> bool:
    return None not in shape[-1:]


_has_batch = Rule(
    "gather_nd.batch-range",
    (batch_dims >= 0) & (batch_dims < indices.rank),
    why="indices needs batch_dims leading axes, and a last one that holds each index's components",
)
_k = indices.shape[-1].named("k", given=_has_batch)
_fits = Rule(
    "gather_nd.index-length",
    (_k >= 1) & (batch_dims < src.rank) & (batch_dims + _k <= src.rank),
    why="an index picks along the axes of src after the batch, and needs at least one component",
)
_same_batch = Rule(
    "gather_nd.batch-shape",
    indices.shape[:batch_dims] == src.shape[:batch_dims].named("src_batch", given=_fits),
    why="src and indices must agree on the sizes of their first batch_dims axes",
)
_picked = indices.shape[:-1] + src.shape[batch_dims + _k :].named("block", given=_fits)
_rank_known = Rule(
    "gather_nd.static-index-length",
    _ends_static(indices.shape) | (dst != None),  # noqa: E711 - this builds a term
    why="the last size of indices decides the rank of dst, so give dst while that size is dynamic",
    basis="limit",
)


@attrs.frozen
class GatherNDConfig(Config):
    """One call of `GatherNDKernel`."""

    op = "gather_nd"
    rules = (_has_batch, _fits, _same_batch, *result_rules(op, _picked))
    inferred_dst = inferred(_picked.named("result_shape", given=_rank_known), src.dtype)

    src: TensorInfo
    indices: TensorInfo
    dst: OptionalInfo = None
    batch_dims: int = attrs.field(default=0, kw_only=True)
    bounds: Bounds = attrs.field(default="skip", kw_only=True)
    wrap_negative: bool = attrs.field(default=False, kw_only=True)

    @property
    def indexed_axes(self) -> range:
        return range(self.batch_dims, self.batch_dims + self.indices.sizes[-1])

    @property
    def index_axes(self) -> range:
        return range(self.indices.rank - 1)
