"""The campaigns. They are seeded and quick, unless `--seconds` asks for long ones too."""

import gc

import pytest

from fuzz.operators import OPERATORS


def pytest_addoption(parser):
    parser.addoption("--seconds", type=float, help="also fuzz each operator for this long")
    parser.addoption("--seed", type=int, default=0, help="of the quick and the long campaigns")


def pytest_generate_tests(metafunc):
    if "kernel" in metafunc.fixturenames:
        metafunc.parametrize("kernel", OPERATORS.values(), ids=list(OPERATORS))


def pytest_ignore_collect(collection_path, config):
    return (collection_path.name == "test_long.py" and not config.getoption("seconds")) or None


def pytest_configure():
    gc.set_threshold(20_000)  # a full collection visits every module, rule and test


@pytest.fixture
def seed(request):
    return request.config.getoption("seed")
