"""The operands, attributes and rules of the two gathers."""

import attrs

from acl_py.dtypes import INTEGERS
from acl_py.kernels.axes import along
from acl_py.kernels.indices import Bounds
from acl_py.tensor_info import Shape, TensorInfo
from acl_py.validate import (
    Attribute,
    Config,
    Operand,
    OptionalInfo,
    Rule,
    dynamic_function,
    inferred,
)
from acl_py.validate.terms import Term

src, indices, dst = map(Operand, ("src", "indices", "dst"))
batch_dims = Attribute("batch_dims")


def _result_rules(op: str, shape: Term) -> tuple[Rule, ...]:
    return (
        Rule(f"{op}.index-dtype", indices.dtype.isin(INTEGERS), why="indices must be integers"),
        Rule(f"{op}.dst-shape", dst.shape == shape, why="dst needs a block of src for each index"),
        Rule(f"{op}.dst-dtype", dst.dtype == src.dtype, why="dst needs src's dtype"),
    )


_axis = along("gather", src)
_taken = _axis.before + indices.shape + _axis.after


@attrs.frozen
class GatherConfig(Config):
    """One call of `GatherKernel`."""

    op = "gather"
    rules = (_axis.exists, *_result_rules(op, _taken))
    inferred_dst = inferred(_taken, src.dtype)

    src: TensorInfo
    indices: TensorInfo
    dst: OptionalInfo = None
    axis: int = attrs.field(default=0, kw_only=True)
    bounds: Bounds = attrs.field(default="skip", kw_only=True)
    wrap_negative: bool = attrs.field(default=False, kw_only=True)

    @property
    def indexed_axes(self) -> range:
        """The axes of src that an index picks along."""
        first = self.axis % self.src.rank
        return range(first, first + 1)

    @property
    def index_axes(self) -> range:
        """The axes of dst that run through the indices."""
        first = self.axis % self.src.rank
        return range(first, first + self.indices.rank)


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
    rules = (_has_batch, _fits, _same_batch, *_result_rules(op, _picked))
    inferred_dst = inferred(_picked.named("result_shape", given=_rank_known), src.dtype)

    src: TensorInfo
    indices: TensorInfo
    dst: OptionalInfo = None
    batch_dims: int = attrs.field(default=0, kw_only=True)
    bounds: Bounds = attrs.field(default="skip", kw_only=True)
    wrap_negative: bool = attrs.field(default=False, kw_only=True)

    @property
    def indexed_axes(self) -> range:
        """The axes of src that an index picks along."""
        return range(self.batch_dims, self.batch_dims + self.indices.sizes[-1])

    @property
    def index_axes(self) -> range:
        """The axes of dst that run through the indices."""
        return range(self.indices.rank - 1)
