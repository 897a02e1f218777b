"""Softmax's operands, attributes and rules."""

from types import MappingProxyType
from typing import Annotated

import attrs

from acl_py.kernels.common.axes import along
from acl_py.kernels.common.row_wise.rules import FLOAT_DEVICE_RULES, LIKE_SRC, float_map_rules, src
from acl_py.kernels.softmax.profiles import acl_rules
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, MayAlias, Output

_has_axis = along("softmax", src).exists


@attrs.frozen
class SoftmaxConfig(Config):
    """One call of `SoftmaxKernel`."""

    op = "softmax"
    rules = (_has_axis, *float_map_rules(op))
    profiles = MappingProxyType({"acl": acl_rules(_has_axis)})
    device_rules = FLOAT_DEVICE_RULES
    inferred_dst = LIKE_SRC
    _zeroes_nan = False

    src: TensorInfo
    dst: Annotated[Output, MayAlias("src")] = None
    axis: int = attrs.field(default=-1, kw_only=True)
    log: bool = attrs.field(default=False, kw_only=True)
