"""What validation knows of a device, and the rules that ask about it."""

import functools
import operator
from typing import Literal

import attrs

from acl_py._pickles import GrowsFields
from acl_py.dtypes import DType
from acl_py.validate.rules import Rule
from acl_py.validate.terms import Attribute, Every, Term, function

# In `DeviceInfo.inexact` this refuses nothing, since division then goes through integers.
FAST_DIVISION = "float32 fast division"


@attrs.frozen(getstate_setstate=False)
class DeviceInfo(GrowsFields):
    """A device's properties as plain values. Sizes are in bytes."""

    name: str
    driver: str
    kind: Literal["gpu", "cpu", "other"]
    compute_units: int
    max_buffer: int
    global_memory: int
    local_memory: int
    max_group: int  # work-items in a work-group
    float64: bool
    subnormals: bool  # whether float32 arithmetic keeps them
    atomics64: bool
    ptx: int = 0  # NVIDIA's compute capability, as in 90, where inline PTX compiles
    simulator: bool = False
    inexact: tuple[str, ...] = ()  # what else the probe found wrong, such as "float32 fma"
    vector_bytes: int = 16  # of a CPU's vector register


class _DeviceTerms(Attribute):
    def __init__(self) -> None:
        super().__init__("device")
        self.max_buffer = self.member("max_buffer")
        self.local_memory = self.member("local_memory")
        self.max_group = self.member("max_group")
        self.float64 = self.member("float64")
        self.subnormals = self.member("subnormals")
        self.atomics64 = self.member("atomics64")
        self.inexact = self.member("inexact")


device = _DeviceTerms()

BUFFER_SIZE = Rule(
    "device.buffer-size",
    Every(lambda operand: operand.nbytes <= device.max_buffer),
    why="a tensor must fit in the device's largest buffer",
    basis="limit",
)


@function
def _is_exact(operation: str, dtype: DType, inexact: tuple[str, ...]) -> bool:
    return dtype.kind != "f" or f"float{max(32, 8 * dtype.itemsize)} {operation}" not in inexact


def arithmetic_rules(
    computes: Term,
    dtype: Term,
    *,
    math: Term | bool = False,
    fma: Term | bool = False,
    divides: Term | bool = False,
) -> tuple[Rule, ...]:
    """The device rules of an operator that does arithmetic in `dtype` whenever `computes` holds.

    Moving and comparing floats needs none, because it is done on their bits. Each keyword is True
    or a further condition, and matters only to floats.

    Args:
        math: It uses math.cl, or multiplies many values. That needs fma, division and square root,
            and takes even float16 down to float32's subnormals.
        fma: It needs fma, where `math` does not hold too.
        divides: It needs exact_divide, where `math` does not hold too.
    """

    def when(*conditions: Term | bool) -> Term | None:
        if any(each is True for each in conditions):
            return computes
        terms = [each for each in conditions if isinstance(each, Term)]
        return computes & functools.reduce(operator.or_, terms) if terms else None

    underflows = computes & (dtype == "float32")
    if (uses_math := when(math)) is not None:
        underflows |= uses_math & (dtype == "float16")
    operations = {
        "fma": (when(math, fma), "multiply-add is not fused"),
        "division": (when(math, divides), "division is not correctly rounded"),
        "sqrt": (uses_math, "square root is not correctly rounded"),
    }
    return (
        Rule(
            "device.float64",
            (computes & (dtype == "float64")).implies(device.float64),
            why="this device has no float64 arithmetic; use float32 or another device",
            basis="limit",
        ),
        Rule(
            "device.subnormals",
            underflows.implies(device.subnormals)
            & computes.implies(_is_exact("subnormals", dtype, device.inexact)),
            why="this device flushes subnormals, so its arithmetic would not be exact",
            basis="limit",
        ),
        *(
            Rule(
                f"device.{operation}",
                needed.implies(_is_exact(operation, dtype, device.inexact)),
                why=f"this device's {fault}, so its bits would differ; use another device",
                basis="limit",
            )
            for operation, (needed, fault) in operations.items()
            if needed is not None
        ),
    )
