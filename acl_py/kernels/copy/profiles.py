"""What Arm Compute Library needs of a copy: after ACL 52.3's CLCopy and CLCast."""

from acl_py.kernels.common import acl
from acl_py.validate import Operand

src, dst = Operand("src"), Operand("dst")
_converts = src.dtype != dst.dtype

ACL_RULES = (
    acl.observed(
        "acl.copy.dtype",
        _converts.implies(
            (src.dtype != "float64") & ~dst.dtype.isin(("int64", "uint64", "float64"))
        ),
        why="ACL casts nothing from float64, or to 64 bits; keep to 32 bits",
    ),
    acl.read(
        "acl.copy.to-bool",
        _converts.implies(dst.dtype != "bool"),
        why="ACL has no bool, and a cast to U8 would lose 0.5 and 256; compare with zero instead",
    ),
    acl.read(
        "acl.copy.broadcast",
        acl.core(src) == acl.core(dst),
        why="ACL does not broadcast in a copy or a cast; tile instead",
    ),
    acl.ROW_MAJOR,
)
