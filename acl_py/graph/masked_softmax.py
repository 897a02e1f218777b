"""A softmax that gives 0 for NaN, which is what attention makes of a row that is all masked."""

import attrs

from acl_py.kernels import Kernel, entry_points
from acl_py.kernels.softmax import SoftmaxKernel
from acl_py.kernels.softmax.config import SoftmaxConfig


@attrs.frozen
class MaskedSoftmaxConfig(SoftmaxConfig):
    op, _is_listed, _zeroes_nan = "masked_softmax", False, True


class MaskedSoftmaxKernel(Kernel[MaskedSoftmaxConfig]):
    validate, configure = entry_points(MaskedSoftmaxConfig)
    variants = SoftmaxKernel.variants
