"""One-call functions: each validates, configures (cached) and runs a kernel."""

from acl_py.functions.scattering import scatter

__all__ = ["scatter"]
