"""The kernel lifecycle and the variant selector, with one package for each operator.

These names are for writing a kernel of your own.
"""

from acl_py.kernels.addressing import Divisor, Walk, broadcast_to
from acl_py.kernels.cases import Cases, Draw
from acl_py.kernels.explanation import Explanation
from acl_py.kernels.job import Job, Program, element
from acl_py.kernels.kernel import Kernel
from acl_py.kernels.plan import Plan
from acl_py.kernels.signatures import entry_points
from acl_py.kernels.variant import Variant

__all__ = [
    "Cases",
    "Divisor",
    "Draw",
    "Explanation",
    "Job",
    "Kernel",
    "Plan",
    "Program",
    "Variant",
    "Walk",
    "broadcast_to",
    "element",
    "entry_points",
]
