"""What validation knows of a device, and the rules that ask about it."""

from typing import Literal

import attrs

from acl_py.validate.rules import Rule
from acl_py.validate.terms import Attribute, Every, Term


@attrs.frozen
class DeviceInfo:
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


class _DeviceTerms(Attribute):
    def __init__(self) -> None:
        super().__init__("device")
        self.max_buffer = self.member("max_buffer")
        self.local_memory = self.member("local_memory")
        self.max_group = self.member("max_group")
        self.float64 = self.member("float64")
        self.subnormals = self.member("subnormals")
        self.atomics64 = self.member("atomics64")


device = _DeviceTerms()

BUFFER_SIZE = Rule(
    "device.buffer-size",
    Every(lambda operand: operand.nbytes <= device.max_buffer),
    why="a tensor must fit in the device's largest buffer",
    basis="limit",
)


def arithmetic_rules(computes: Term, dtype: Term) -> tuple[Rule, ...]:
    """The device rules of an operator that does arithmetic in `dtype` whenever `computes` holds.

    Moving and comparing floats needs neither, because it is done on their bits.
    """
    return (
        Rule(
            "device.float64",
            (computes & (dtype == "float64")).implies(device.float64),
            why="this device has no float64 arithmetic; use float32 or another device",
            basis="limit",
        ),
        Rule(
            "device.subnormals",
            (computes & (dtype == "float32")).implies(device.subnormals),
            why="this device flushes float32 subnormals, so its arithmetic would not be exact",
            basis="limit",
        ),
    )
