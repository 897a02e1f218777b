"""The kernel lifecycle and the variant selector, with one package for each operator.

These names are for writing a kernel of your own.
"""

from acl_py.kernels.common.addressing import Divisor, Walk, broadcast_to
from acl_py.kernels.core.cases import Cases, Draw, Tail
from acl_py.kernels.core.explanation import Explanation
from acl_py.kernels.core.job import Job, Program, element
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.core.variant import Variant

__all__ = [
    "Cases",
    "Divisor",
    "Draw",
    "Explanation",
    "Job",
    "Kernel",
    "Plan",
    "Program",
    "Tail",
    "Variant",
    "Walk",
    "broadcast_to",
    "element",
    "entry_points",
]
