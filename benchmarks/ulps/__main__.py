"""Measure the largest error of each elementary function, and fail if one exceeds its bound.

float32 is compared with the device's float64 functions at every input. float64, and power, are
compared with mpmath at a sample.
"""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import acl_py as acl
from benchmarks.report import write_between_markers
from benchmarks.ulps import sampled
from benchmarks.ulps.functions import FUNCTIONS, ours
from benchmarks.ulps.sweep import EVERY_INPUT, sweep

Results = dict[str, Any]
DTYPES = ("float32", "float64")


def _worst(name: str, dtype: str, options: argparse.Namespace, device: acl.Device) -> Results:
    if dtype == "float32" and FUNCTIONS[name].in_c:
        error, *at = sweep(name, options.sample, device)
        return {"ulps": error, "at": at}
    arguments = sampled.inputs(name, dtype, options.mpmath)
    errors = sampled.errors(name, ours(name)(*arguments, device=device), *arguments)
    return {"ulps": errors.max(), "at": [float(each[errors.argmax()]) for each in arguments]}


def measure(options: argparse.Namespace) -> Results:
    device = acl.Device.find(options.device) if options.device else acl.Device.default()
    if not device.info.float64:
        sys.exit(f"{device.name} has no float64, in which the true values are computed")
    results = {"device": device.name, "sample": options.sample, "mpmath": options.mpmath}
    results["functions"] = found = {}
    for name in options.only:
        found[name] = {dtype: _worst(name, dtype, options, device) for dtype in DTYPES}
        print(name, *(f"{each['ulps']:.3f}" for each in found[name].values()), file=sys.stderr)
        if options.json:  # after each, so that a run which is cut short leaves what it has
            options.json.write_text(json.dumps(results, indent=1) + "\n")
    return results


def render(results: Results) -> Iterator[str]:
    swept = "all 2^32" if results["sample"] == EVERY_INPUT else f"{results['sample']:,}"
    yield (
        f"The largest errors in ulps, from `python -m benchmarks.ulps` on {results['device']}. "
        f"float32 is measured at {swept} inputs, against the device's float64 functions. float64, "
        f"and `power` in both dtypes, are measured at {results['mpmath']:,}, against mpmath.\n"
    )
    yield "| Function | Bound | float32 | At | float64 | At |"
    yield "| :-- | --: | --: | :-- | --: | :-- |"
    for name, found in results["functions"].items():
        cells = [f"`{name}`", f"{FUNCTIONS[name].bound:g}"]
        for dtype, worst in found.items():
            at = ", ".join(str(np.dtype(dtype).type(value)) for value in worst["at"])
            cells += [f"{worst['ulps']:.2f}", at]
        yield f"| {' | '.join(cells)} |"


def _count(text: str) -> int:
    if not 1 <= int(text) <= EVERY_INPUT:
        raise argparse.ArgumentTypeError(f"must be from 1 to 2**32, got {text}")
    return int(text)


def main(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ulps", description=__doc__)
    add = parser.add_argument
    add("--sample", type=_count, default=EVERY_INPUT, metavar="N", help="only N float32 inputs")
    add("--mpmath", type=_count, default=10_000, metavar="N", help="default: %(default)s inputs")
    add("--only", nargs="+", choices=FUNCTIONS, default=list(FUNCTIONS), metavar="FUNCTION")
    add("--device", help="a kind, or part of a name")
    add("--json", type=Path, metavar="FILE", help="save the results")
    add("--load", type=Path, metavar="FILE", help="take saved results, and measure nothing")
    add("--into", type=Path, metavar="FILE.md", help="put the table after <!-- ulps:start -->")
    options = parser.parse_args(argv)
    try:
        results = json.loads(options.load.read_text()) if options.load else measure(options)
        print(text := "\n".join(render(results)))
        if options.into:
            write_between_markers(options.into, "ulps", text)
    except (OSError, ValueError, acl.DeviceError) as error:
        parser.error(str(error))
    if over := [
        f"{name} in {dtype}"
        for name, found in results["functions"].items()
        for dtype, worst in found.items()
        if worst["ulps"] > FUNCTIONS[name].bound
    ]:
        sys.exit(f"beyond their bounds: {', '.join(over)}")


if __name__ == "__main__":
    main(sys.argv[1:])
