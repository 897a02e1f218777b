"""One-call functions: each validates, configures (cached) and runs a kernel."""

from typing import Any

from acl_py import _exports

__all__ = [name for name in _exports.STARRED if _exports.HOMES[name].startswith(__name__)]


def __getattr__(name: str) -> Any:
    return _exports.load(__name__, name)
