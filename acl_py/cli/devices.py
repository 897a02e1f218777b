"""List the OpenCL devices, and say why any is unusable.

Exits 1 if there is no usable default device.
"""

import argparse


def run(arguments: argparse.Namespace) -> int:
    from acl_py.runtime.device import Device, survey

    for info, opened in survey():
        print(f"{info.name} ({'simulator' if info.simulator else info.kind})")
        print(f"  driver: {info.driver}")
        print(
            f"  {info.compute_units} compute units, {info.global_memory / 2**30:.1f} GiB, "
            f"largest buffer {info.max_buffer / 2**30:.1f} GiB, "
            f"{'with' if info.float64 else 'no'} float64"
        )
        if isinstance(opened, str):
            print(f"  unusable: {opened}")
    default = Device.default()
    print(f"default: {default.name} on {default.driver}")
    return 0
