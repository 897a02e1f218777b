"""Check ONNX models with no device, and run them with `acl_py.onnx.backend`."""

try:
    import onnx  # noqa: F401
except ImportError as error:
    raise ImportError(
        'ONNX models need the onnx extra: run pip install ".[onnx]" in a clone'
    ) from error

from acl_py.onnx.graph import ModelError
from acl_py.onnx.report import NodeReport, RefusedModelError, Report, Verdict
from acl_py.onnx.tracing import check

__all__ = ["ModelError", "NodeReport", "RefusedModelError", "Report", "Verdict", "check"]
