import gc
import os

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.onnx.support", "tests.onnx.disputed", "tests.graph.support")

# Seeded, so that a run is repeatable and compiles the same programs.
settings.register_profile(
    "default",
    deadline=None,
    derandomize=True,
    database=None,
    max_examples=int(os.environ.get("ACL_PY_EXAMPLES", "60")),
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("default")


def pytest_configure():
    gc.set_threshold(20_000)  # a full collection visits every module, rule and test


def pytest_report_header():
    import acl_py as acl

    try:
        return f"device: {acl.Device.default()!r}"
    except acl.DeviceError as error:
        return f"device: none, so every test that runs a kernel will fail ({error})"
