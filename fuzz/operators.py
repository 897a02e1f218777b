"""The operators that acl_py ships, whatever else has been imported."""

import acl_py  # noqa: F401 - fills KERNELS
from acl_py.kernels.kernel import KERNELS

OPERATORS = {
    op: KERNELS[op] for op in sorted(KERNELS) if KERNELS[op].__module__.startswith("acl_py.")
}
