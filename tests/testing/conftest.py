import importlib

import pytest

from acl_py.kernels.core.kernel import KERNELS
from acl_py.validate.config import CONFIG_TYPES

EXAMPLE = "examples.custom_kernel.roll"


@pytest.fixture(scope="module")
def loaded():
    module = importlib.import_module(EXAMPLE)
    KERNELS.pop("roll", None), CONFIG_TYPES.pop("roll", None)
    return module


@pytest.fixture
def roll(loaded, monkeypatch):
    """The example, registered for one test only, since other tests list the operators."""
    monkeypatch.setitem(KERNELS, "roll", loaded.RollKernel)
    monkeypatch.setitem(CONFIG_TYPES, "roll", loaded.RollConfig)
    return loaded
