"""Check ONNX models with no device, and run them in a `Session`."""

try:
    import onnx  # noqa: F401
except ImportError as error:
    raise ImportError(
        'ONNX models need the onnx extra: run pip install ".[onnx]" in a clone'
    ) from error

from acl_py.onnx.checking import check
from acl_py.onnx.files import ModelError
from acl_py.onnx.porting.assessment import Assessment, assess
from acl_py.onnx.report import ModelReport, NodeReport, RefusedModelError, Report, Verdict
from acl_py.onnx.session import Session

__all__ = [
    "Assessment",
    "ModelError",
    "ModelReport",
    "NodeReport",
    "RefusedModelError",
    "Report",
    "Session",
    "Verdict",
    "assess",
    "check",
]
