"""Copy: move a tensor's values into another arrangement, shape or dtype."""

from pathlib import Path

from acl_py.kernels.common.elementwise import Elementwise
from acl_py.kernels.copy.cases import CASES
from acl_py.kernels.copy.config import CopyConfig
from acl_py.kernels.copy.reference import reference
from acl_py.kernels.core.job import Job, Macros, element
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points


def _macros(job: Job[CopyConfig]) -> Macros:
    source, target = job.config.src.dtype, job.config.dst.dtype
    if source == target:
        return element(source, bits_only=True) | {"TO_KIND": "UNSIGNED", "FROM_BOOL": False}
    kind = "BOOL" if target.kind == "b" else element(target)["KIND"]
    return element(source) | {"TO_KIND": kind, "FROM_BOOL": source.kind == "b"}


class CopyKernel(Kernel[CopyConfig]):
    """`dst[...] = src`: broadcast to dst's shape, and cast to its dtype. A rank-0 src fills dst.

    Within one dtype every bit is kept. Integers wrap, and floats round to nearest even. A float
    that becomes an integer is truncated and saturates, with NaN as 0. A NaN that becomes
    another float is the positive quiet one with no payload.
    """

    validate, configure = entry_points(CopyConfig)
    reference = staticmethod(reference)
    variants = Elementwise(Path(__file__).with_name("copy.cl"), _macros, ("src",)).variants()
    cases = CASES
