"""Gather's operands, attributes and rules."""

from types import MappingProxyType

import attrs

from acl_py._moved import forward
from acl_py.kernels.common.axes import along
from acl_py.kernels.common.indexed_copy.rules import indices, result_rules, src
from acl_py.kernels.common.indices import Bounds
from acl_py.kernels.gather.profiles import acl_rules
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, OptionalInfo, inferred

_axis = along("gather", src)
_taken = _axis.before + indices.shape + _axis.after


@attrs.frozen
class GatherConfig(Config):
    """One call of `GatherKernel`."""

    op = "gather"
    rules = (_axis.exists, *result_rules(op, _taken))
    profiles = MappingProxyType({"acl": acl_rules(_axis.exists)})
    inferred_dst = inferred(_taken, src.dtype)

    src: TensorInfo
    indices: TensorInfo
    dst: OptionalInfo = None
    axis: int = attrs.field(default=0, kw_only=True)
    bounds: Bounds = attrs.field(default="skip", kw_only=True)
    wrap_negative: bool = attrs.field(default=False, kw_only=True)

    @property
    def indexed_axes(self) -> range:
        first = self.axis % self.src.rank
        return range(first, first + 1)

    @property
    def index_axes(self) -> range:
        first = self.axis % self.src.rank
        return range(first, first + self.indices.rank)


__getattr__ = forward(__name__)
