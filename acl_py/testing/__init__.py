"""The fuzzer, for our kernels and for yours. All that draws cases needs the `testing` extra."""

import importlib
from typing import TYPE_CHECKING

from acl_py.testing.bitwise import assert_same_bits
from acl_py.testing.case import Case, Failure
from acl_py.testing.check.guarded import Guarded
from acl_py.testing.check.verdicts import check_case
from acl_py.testing.generate.values import hostile
from acl_py.testing.report import Report

if TYPE_CHECKING:
    from acl_py.testing.check.kernel import check_config, check_kernel
    from acl_py.testing.check.machine import state_machine
    from acl_py.testing.generate.strategies import (
        arrays,
        configs,
        near_misses,
        operand_data,
        tensor_infos,
    )
else:

    def __getattr__(name):
        """These import Hypothesis, which the self-test must do without."""
        if name in __all__:
            for module in ("check.kernel", "check.machine", "generate.strategies"):
                if name in (names := vars(importlib.import_module(f"{__name__}.{module}"))):
                    globals()[name] = names[name]
                    return names[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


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
