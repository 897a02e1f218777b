"""What operators share that copy blocks of src to dst from indexed places.

Their configurations have `src`, `indices`, `dst`, `bounds` and `wrap_negative`, and two ranges:
`indexed_axes`, of src, which an index picks along, and `index_axes`, of dst, which run through the
indices.
"""

from typing import TypeVar

from acl_py.kernels.common.indexed_copy.variants import VARIANTS, followed_axes
from acl_py.kernels.common.indices import bounds_guard
from acl_py.kernels.core.kernel import Kernel
from acl_py.validate import Config

C = TypeVar("C", bound=Config)


class IndexedCopyKernel(Kernel[C]):
    variants = VARIANTS
    followed_axes = staticmethod(followed_axes)
    guard = bounds_guard(lambda config: tuple(config.src.shape[a] for a in config.indexed_axes))
