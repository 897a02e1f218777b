"""Prints the seconds that a process's first call takes: loading OpenCL, compiling and running."""

import sys
import time

from benchmarks.results import WRONG
from benchmarks.suites import SMALLEST
from benchmarks.workloads import SWEEPS


def main(series: str, device: str | None = None) -> None:
    case = SWEEPS[series](SMALLEST)
    start = time.perf_counter()
    result = case.call_function(device)
    seconds = time.perf_counter() - start
    if not case.accepts(case.reference(), result, ordered=True):
        sys.exit(WRONG)
    print(seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
