"""Quantize and Dequantize: between floats and small integers that have a scale."""

from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.quantize import reference
from acl_py.kernels.quantize.cases import DEQUANTIZE_CASES, QUANTIZE_CASES
from acl_py.kernels.quantize.config import DequantizeConfig, QuantizeConfig, ScaledConfig
from acl_py.kernels.quantize.variants import along_axis, variants

C = TypeVar("C", bound=ScaledConfig)


class _ScaledKernel(Kernel[C]):
    @staticmethod
    def uncut_axes(config: C) -> Collection[int]:
        return [config.axis % config.src.rank] if config.block_size and along_axis(config) else []

    @staticmethod
    def followed_axes(config: C) -> Mapping[str, Sequence[int | None]]:
        return {} if config.block_size else {name: [config.axis] for name in along_axis(config)}


class QuantizeKernel(_ScaledKernel[QuantizeConfig]):
    """ONNX's QuantizeLinear: `dst = saturate(rint(src / scale) + zero_point)`, in 8 or 16 bits.

    The quotient is correctly rounded, in float32 unless src is float64, and `rint` takes a tie to
    the even integer. A quotient that is NaN gives the zero point.

    The scale is either the attribute `scale` or the operand `scales`, which has src's dtype and may
    hold any value. `zero_point` is optional, and has dst's dtype. Each of the two operands is a
    scalar, or has a value for each position along `axis`. With a `block_size` it has src's shape
    instead, but for one value for each block along `axis`, which a window then cannot cut.

    Attributes of `validate` and `configure`:
        scale: One for the whole tensor. It is rounded to the quotient's dtype, and must then be
            finite and not zero.
        axis: The axis along which `scales` and `zero_point` vary. It may be negative.
        block_size: How many neighbours share their values, or 0. The last block may be shorter.
        out_dtype: dst's dtype. By default that of `zero_point`, or else uint8.
    """

    validate, configure = entry_points(QuantizeConfig)
    reference = staticmethod(reference.quantize)
    variants = variants(real="src", quantized="dst")
    cases = QUANTIZE_CASES


class DequantizeKernel(_ScaledKernel[DequantizeConfig]):
    """ONNX's DequantizeLinear: `dst = (src - zero_point) * scale`, from 8 or 16 bits or int32.

    The difference is exact. It is rounded to float32, unless dst is float64, and multiplied there.
    Every NaN in dst is the positive quiet one with no payload.

    `scales` has dst's dtype, and `zero_point` has src's. Their shapes, and the attributes `scale`,
    `axis` and `block_size`, are as in `QuantizeKernel`.

    Attributes of `validate` and `configure`:
        out_dtype: dst's dtype. By default that of `scales`, or else float32.
    """

    validate, configure = entry_points(DequantizeConfig)
    reference = staticmethod(reference.dequantize)
    variants = variants(real="dst", quantized="src")
    cases = DEQUANTIZE_CASES
