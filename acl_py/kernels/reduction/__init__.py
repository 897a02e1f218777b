"""Reduction: the sum, mean, product, extreme or truth of the elements along some axes."""

from collections.abc import Mapping, Sequence

from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.reduction.cases import CASES
from acl_py.kernels.reduction.config import ReductionConfig
from acl_py.kernels.reduction.reference import reference
from acl_py.kernels.reduction.variants import VARIANTS, source_axes


class ReductionKernel(Kernel[ReductionConfig]):
    """The sum, mean, product, min, max, any or all of src along some axes.

    The elements are taken in row-major order of those axes, whatever the layout. A sum adds
    neighbours in pairs, `x0+x1, x2+x3, ...`, moves an odd last one up unchanged, repeats that, and
    last adds +0. A product has the same tree. A mean is the sum divided by the count. float16 is
    computed as float32 and rounded once. Min and max propagate NaN, and put -0 below +0.

    Integers wrap. Their mean is a 64-bit sum, divided with rounding toward zero. `any` and `all`
    take every dtype and give bools.

    With no elements, a sum is 0, a product 1, and a mean NaN, or 0 for integers. The min is then
    infinity or the dtype's highest value, and the max minus infinity or its lowest, as in ONNX.

    Attributes of `validate` and `configure`:
        operation: "sum", "mean", "product", "min", "max", "any" or "all".
        axes: Those to reduce, in any order. They may be negative. None stands for all, and () for
            none.
        keepdims: Keep those axes in dst, with size 1.
        promote: Give a sum or product of integers or bools as int64, or as uint64 if src is
            unsigned, as NumPy does. It changes nothing else.
    """

    validate, configure = entry_points(ReductionConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = CASES

    @staticmethod
    def followed_axes(config: ReductionConfig) -> Mapping[str, Sequence[int | None]]:
        return {"src": source_axes(config)}
