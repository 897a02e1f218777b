"""The fuzzer, for our kernels and for yours. It needs the `testing` extra."""

from acl_py.testing.case import Case, Failure
from acl_py.testing.checks import check_config, check_kernel
from acl_py.testing.data import assert_same_bits, hostile
from acl_py.testing.guarded import Guarded
from acl_py.testing.machine import state_machine
from acl_py.testing.properties import check_case
from acl_py.testing.report import Report
from acl_py.testing.strategies import arrays, configs, near_misses, operand_data, tensor_infos

__all__ = [
    "Case",
    "Failure",
    "Guarded",
    "Report",
    "arrays",
    "assert_same_bits",
    "check_case",
    "check_config",
    "check_kernel",
    "configs",
    "hostile",
    "near_misses",
    "operand_data",
    "state_machine",
    "tensor_infos",
]
