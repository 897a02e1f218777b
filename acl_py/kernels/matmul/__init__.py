"""MatMul: the matrix product, with the same bits on every device and at every batch size."""

from acl_py.kernels.common import product
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.matmul import geometry
from acl_py.kernels.matmul.cases import CASES, QUANTIZED_CASES
from acl_py.kernels.matmul.config import MatMulConfig, QuantizedMatMulConfig
from acl_py.kernels.matmul.reference import quantized_reference, reference


class MatMulKernel(Kernel[MatMulConfig]):
    """`dst = epilogue(lhs @ rhs + bias)`, with the shapes of `numpy.matmul`.

    The terms are cut into blocks of 256. Each block is added up in order by fused multiply-adds,
    the blocks' sums are added in order, and the bias is added last. float16 is computed as float32
    and rounded once. Integers wrap.

    `bias` is optional and broadcasts to dst, which may be the very same tensor. With
    `configure(..., constants={"rhs": tensor})`, a variant that packs rhs does so once.

    Attributes of `validate` and `configure`:
        epilogue: An `Epilogue`, or None.
    """

    validate, configure = entry_points(MatMulConfig)
    reference = staticmethod(reference)
    variants = product.variants(geometry.products, slides=False, has_large_tiles=True)
    cases = CASES
    crop = staticmethod(geometry.cropped)


class QuantizedMatMulKernel(Kernel[QuantizedMatMulConfig]):
    """`(lhs - lhs_zero) @ (rhs - rhs_zero) + bias` of 8-bit integers, perhaps requantised.

    The sum is an int32, which wraps. Without `scale` that is the result, as in ONNX's
    MatMulInteger. With it, as in QLinearMatMul, the result is
    `saturate(rint(float32(sum) * scale) + dst_zero)`, where NaN counts as 0. So `scale` is the
    inputs' scales over dst's. All but lhs and rhs are optional, and an absent zero point is 0.
    """

    validate, configure = entry_points(QuantizedMatMulConfig)
    reference = staticmethod(quantized_reference)
    variants = product.variants(geometry.products, slides=False)
    cases = QUANTIZED_CASES
    crop = staticmethod(geometry.cropped)
