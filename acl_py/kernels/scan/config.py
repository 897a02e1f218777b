"""Scan's operands, attributes and rules."""

import attrs

from acl_py.kernels.common.axes import along
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, Operand, Output, Rule, arithmetic_rules, inferred

src, dst = map(Operand, ("src", "dst"))


@attrs.frozen
class ScanConfig(Config):
    """One call of `ScanKernel`."""

    op = "scan"
    rules = (
        along(op, src).exists,
        Rule("scan.dtype", src.dtype != "bool", why="it adds numbers; cast bools first"),
        Rule("scan.dst-shape", dst.shape == src.shape, why="dst needs src's shape"),
        Rule("scan.dst-dtype", dst.dtype == src.dtype, why="dst needs src's dtype"),
    )
    device_rules = arithmetic_rules(src.dtype != "bool", src.dtype)
    inferred_dst = inferred(src.shape, src.dtype)

    src: TensorInfo
    dst: Output = None
    axis: int = attrs.field(default=-1, kw_only=True)
    exclusive: bool = attrs.field(default=False, kw_only=True)
    reverse: bool = attrs.field(default=False, kw_only=True)
