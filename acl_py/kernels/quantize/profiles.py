"""What Arm Compute Library needs to quantise and dequantise.

After ACL 52.3's ClQuantizeKernel and ClDequantizeKernel. uint8, int8, uint16 and int16 stand for
QASYMM8, QASYMM8_SIGNED, QASYMM16 and QSYMM16, and int8 with several scales for QSYMM8_PER_CHANNEL.
"""

from acl_py.kernels.common import acl
from acl_py.validate import Attribute, Operand

src, scales, zero_point, dst = map(Operand, ("src", "scales", "zero_point", "dst"))
_varies = acl.varies(scales) | acl.varies(zero_point)

ACL_QUANTIZE_RULES = (
    acl.float_rule("quantize", src),
    acl.observed(
        "acl.quantize.integer-dtype",
        dst.dtype != "int16",
        why="ACL does not quantise to int16; use int8, uint8 or uint16",
    ),
    acl.observed(
        "acl.quantize.one-scale",
        ~_varies,
        why="ACL quantises with one scale; give the whole tensor one",
    ),
    acl.ROW_MAJOR,
)

ACL_DEQUANTIZE_RULES = (
    acl.float_rule("dequantize", dst),
    acl.observed(
        "acl.dequantize.integer-dtype",
        ~src.dtype.isin(("uint16", "int32")),
        why="ACL dequantises int8, uint8 and int16; cast, subtract and multiply instead",
    ),
    acl.read(
        "acl.dequantize.blocks",
        _varies.implies(Attribute("block_size") == 0),
        why="ACL has no blocks; give the tensor one scale, or one for each channel",
    ),
    acl.hazard(
        "acl.dequantize.axis",
        _varies.implies((Attribute("axis") == -3) | (Attribute("axis") == src.rank - 3)),
        why="ACL applies the scales along the third axis from the last; reshape to put them there",
    ),
    acl.hazard(
        "acl.dequantize.channel-dtype",
        _varies.implies(src.dtype == "int8"),
        why="ACL uses only the first scale, unless the data are int8; requantise to int8",
    ),
    acl.ROW_MAJOR,
)
