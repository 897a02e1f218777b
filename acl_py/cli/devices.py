"""List the OpenCL devices, what arithmetic each does exactly, and why any is unusable.

Exits 1 if there is no usable default device.
"""

import argparse
from typing import TYPE_CHECKING

from acl_py.cli._output import say

if TYPE_CHECKING:
    from acl_py.validate import DeviceInfo


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--json", action="store_true", help="describe the usable ones, for `check --device`"
    )


def run(arguments: argparse.Namespace) -> int:
    from acl_py.runtime.device import Device, survey
    from acl_py.validate.io.devices import written

    if arguments.json:
        Device.default()  # it raises if there is none
        say(written(opened.info for _, opened in survey() if not isinstance(opened, str)))
        return 0
    for info, opened in survey():
        say(f"{info.name} ({'simulator' if info.simulator else info.kind})")
        say(f"  driver: {info.driver}")
        say(
            f"  {info.compute_units} compute units, {info.global_memory / 2**30:.1f} GiB, "
            f"largest buffer {info.max_buffer / 2**30:.1f} GiB, "
            f"{'with' if info.float64 else 'no'} float64"
        )
        if isinstance(opened, str):
            say(f"  unusable: {opened}")
        else:
            for dtype in ("float32", "float64")[: 1 + info.float64]:
                say(f"  {dtype}: {_findings(opened.info, dtype)}")
    default = Device.default()
    say(f"default: {default.name} on {default.driver}")
    return 0


def _findings(info: "DeviceInfo", dtype: str) -> str:
    from acl_py.runtime.probe import OPERATIONS
    from acl_py.validate.device_rules import FAST_DIVISION

    faults = {*info.inexact, *["float32 subnormals"] * (not info.subnormals)}
    found: dict[str, list[str]] = {"exact": [], "NOT exact": []}
    for name in ("subnormals", *OPERATIONS):
        found["NOT exact" if f"{dtype} {name}" in faults else "exact"].append(name)
    said = [f"{label} {', '.join(names)}" for label, names in found.items() if names]
    is_slow = dtype == "float32" and FAST_DIVISION in faults
    return "; ".join(said + ["it divides in integers, which is slow"] * is_slow)
