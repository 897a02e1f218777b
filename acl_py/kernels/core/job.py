"""`Job`, all that a variant may base its choices on, and `Program`, a `.cl` file that it uses."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

import attrs

from acl_py.dtypes import DType
from acl_py.runtime.commands import Build
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, DeviceInfo
from acl_py.validate.device_rules import FAST_DIVISION

C = TypeVar("C", bound=Config, covariant=True)
Macros: TypeAlias = Mapping[str, int | str]

GROUP = 256  # work-items in a work-group, where the device allows as many
_HEADERS = Path(__file__).parent.with_name("include")
_NARROW_LIMIT = 2**31
_WORD = re.compile(r"[A-Za-z_]\w*", re.ASCII)

# A rough machine, for cost estimates only: seconds for a launch, and bytes a second for each
# compute unit. The selector compares estimates, so only their ratios matter.
_LAUNCH_SECONDS = 4e-6
_UNIT_BANDWIDTH = {True: 22e9, False: 10e9}


@attrs.frozen
class Job(Generic[C]):
    """A configuration, cropped to the window, on a device.

    Attributes:
        config: With its outputs filled in. Every size is known, except in `Program.macros`.
        device: The device's properties.
        wide: Whether offsets need 64 bits.
        group: The work-group size of a launch that does not set its own.
        alignment: Bytes, for each operand whose buffer is aligned worse than a driver's own.
        constants: The inputs whose values were given at configure.
    """

    config: C
    device: DeviceInfo
    wide: bool
    group: int
    alignment: Mapping[str, int] = attrs.field(factory=dict)
    constants: frozenset[str] = frozenset()

    @property
    def gpu(self) -> bool:
        """Whether the device wants many small work-items. All but CPUs do."""
        return self.device.kind != "cpu"

    @property
    def word(self) -> int:
        """The size of an `idx` in bytes, in a program that is not always wide."""
        return 8 if self.wide else 4

    def aligned(self, *operands: str, to: int = 16) -> bool:
        """Whether these operands' buffers begin at a multiple of `to` bytes."""
        return all(self.alignment.get(name, to) % to == 0 for name in operands)

    def seconds(self, *, nbytes: float = 0, launches: int = 1) -> float:
        """An estimate for launches that stream `nbytes` in all through the whole device."""
        bandwidth = _UNIT_BANDWIDTH[self.gpu] * self.device.compute_units
        return launches * _LAUNCH_SECONDS + nbytes / bandwidth


@attrs.frozen(eq=False)
class Program:
    """An OpenCL C file, and how it is specialised.

    Args:
        path: The file. It may `#include` its neighbours and acl_py's headers.
        macros: The build options for a job: integers or single words. They may depend on dtypes,
            attributes and the device, but never on sizes, so that a new shape compiles nothing.
        wide: Use 64-bit offsets always, as suits a CPU, and not only where the job needs them.
    """

    path: Path
    macros: Callable[[Job[Any]], Macros] = lambda job: {}
    wide: bool = attrs.field(default=False, kw_only=True)

    def build(self, job: Job[Any]) -> Build:
        common = {
            "WIDE": self.wide or job.wide,
            "GPU": job.gpu,
            "PTX": job.device.ptx,
            "SIMULATOR": job.device.simulator,
        }
        if FAST_DIVISION in job.device.inexact:
            common["INTEGER_DIVISION"] = 1
        macros = tuple(map(_checked, (common | dict(self.macros(job))).items()))
        return Build(self.path, macros, _HEADERS)


def element(dtype: DType, *, bits_only: bool = False) -> dict[str, int | str]:
    """The macros of element.cl. With `bits_only`, all dtypes of one size share a program."""
    kinds = {"f": "FLOAT", "i": "SIGNED"}
    return {"SIZE": dtype.itemsize, "KIND": kinds.get("" if bits_only else dtype.kind, "UNSIGNED")}


def needs_wide(config: Config) -> bool:
    """Whether some offset or count may not fit in 31 bits."""
    return any(
        not info.dynamic and _reach(info) >= _NARROW_LIMIT for info in config.operands.values()
    )


def _reach(info: TensorInfo) -> int:
    return max(info.size, info.nbytes // info.dtype.itemsize, *info.sizes)


def _checked(macro: tuple[str, object]) -> tuple[str, int | str]:
    name, value = macro
    if _WORD.fullmatch(name):
        if isinstance(value, int):
            return name, int(value)
        if isinstance(value, str) and _WORD.fullmatch(value):
            return name, value
    raise ValueError(f"a build option is a name with an integer or one word, got {name}={value!r}")
