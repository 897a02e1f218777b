"""A pickled class or function is the path at which the release held it."""

import builtins
import pickle

import pytest

import acl_py as acl
from tests.processes import python


@pytest.mark.parametrize(
    ("package", "kernel", "reference"),
    [
        ("gather", acl.GatherKernel, "gather"),
        ("gather", acl.GatherNDKernel, "gather_nd"),
        ("lookup", acl.LookupTableKernel, "reference"),
        ("shuffle", acl.ShuffleChannelsKernel, "reference"),
    ],
)
def test_a_kernel_and_its_reference_open_from_their_released_paths(package, kernel, reference):
    def load(module, name):
        return pickle.loads(f"cacl_py.kernels.{module}\n{name}\n.".encode())

    assert load(package, kernel.__name__) is kernel
    assert load(f"{package}.reference", reference) is kernel.reference


def test_a_folder_that_an_upgrade_left_behind_hides_nothing(tmp_path):
    (tmp_path / "lookup" / "__pycache__").mkdir(parents=True)
    assert not python(f"""
        import acl_py.kernels
        acl_py.kernels.__path__.append({str(tmp_path)!r})
        from acl_py.kernels.lookup import LookupTableKernel
        """)


def test_a_star_import_keeps_the_builtins():
    for module in ("acl_py", "acl_py.functions"):
        exec(f"from {module} import *", names := {})
        assert "scatter" in names
        assert names.keys().isdisjoint(vars(builtins))
