"""What a device's float arithmetic really does. Its flags mislead in both directions.

The right answers come from fractions, since the host's own floats may be set to flush subnormals.
"""

import contextlib
import math
import os
import random
import warnings
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import attrs
import numpy as np

from acl_py.runtime import binaries
from acl_py.runtime.commands import Buffer, Build, Launch
from acl_py.runtime.errors import DeviceError
from acl_py.runtime.opencl import cl
from acl_py.runtime.programs import Programs
from acl_py.validate.device_rules import FAST_DIVISION, DeviceInfo

OPERATIONS = ("fma", "division", "sqrt")

_SOURCE = Path(__file__).with_suffix(".cl")
_HEADERS = Path(__file__).parents[1] / "kernels" / "include"
_VERSION = 1  # of the operands and their judging, for the cache
_SAMPLES = 128  # of each kind


def probed(info: DeviceInfo, context: cl.Context, device: cl.Device) -> DeviceInfo:
    """`info` with the findings, which are kept on disk for each device and driver."""

    def faults_of(size: int, **macros: int) -> list[str]:
        target = {"GPU": int(info.kind != "cpu"), "PTX": info.ptx, "SIMULATOR": int(info.simulator)}
        options = {"WIDE": 0, **target, "SIZE": size, "KIND": "FLOAT", **macros}
        build = Build(_SOURCE, tuple(options.items()), _HEADERS)  # type: ignore[arg-type]
        return [f"float{8 * size} {each}" for each in _faults(size, build, info, context, device)]

    faults = faults_of(4)
    if "float32 division" in faults and "float32 division" not in (
        slower := faults_of(4, INTEGER_DIVISION=1)
    ):
        faults = [*slower, FAST_DIVISION]
    faults += faults_of(8) if info.float64 else []
    inexact = tuple(fault for fault in faults if fault != "float32 subnormals")
    return attrs.evolve(info, subnormals=len(inexact) == len(faults), inexact=inexact)


def _faults(
    size: int, build: Build, info: DeviceInfo, context: cl.Context, device: cl.Device
) -> list[str]:
    facts = _VERSION, os.environ.get("POCL_EXTRA_BUILD_FLAGS"), build.options, build.source()
    path = binaries.path_for("probes", device, *facts)
    with contextlib.suppress(OSError):
        return binaries.load(path).decode().split()
    try:
        faults = _measure(_Format(size), build, context, device)
    except (cl.Error, DeviceError) as error:
        # Moving and comparing need none of it, so the device stays of use.
        message = f"float{8 * size} {', '.join(OPERATIONS)} could not be checked, and are refused"
        warnings.warn(f"on {info.name}, {message}: {error}", RuntimeWarning, stacklevel=2)
        return [*OPERATIONS] if info.subnormals or size == 8 else ["subnormals", *OPERATIONS]
    with contextlib.suppress(OSError):
        binaries.store(path, " ".join(faults).encode())
    return faults


class _Format:
    """Converts between fractions and the bits of a float of `size` bytes."""

    def __init__(self, size: int) -> None:
        limits = np.finfo(f"f{size}")
        self.size, self.digits, self.lowest = size, int(limits.nmant) + 1, int(limits.minexp)
        self.smallest_normal = Fraction(2) ** self.lowest

    def rounded(self, x: Fraction) -> Fraction:
        step = Fraction(2) ** (self._exponent(x) + 1 - self.digits)
        return round(x / step) * step

    def bits(self, x: Fraction) -> int:
        exponent = self._exponent(x)
        digits = round(abs(x) / Fraction(2) ** (exponent + 1 - self.digits))
        return (x < 0) << 8 * self.size - 1 | (exponent - self.lowest << self.digits - 1) + digits

    def _exponent(self, x: Fraction) -> int:
        size = max(abs(x), self.smallest_normal)
        exponent = size.numerator.bit_length() - size.denominator.bit_length()
        return exponent - (size < Fraction(2) ** exponent)


def _operands(form: _Format) -> Iterator[tuple[Fraction, Fraction, Fraction]]:
    """Each a, b and c of probe.cl. a is positive, and no result overflows."""
    noise, two, digits = random.Random(0), Fraction(2), form.digits

    def number(low: int, high: int) -> Fraction:
        fraction = 1 + Fraction(noise.getrandbits(digits - 1), 2 ** (digits - 1))
        return form.rounded(fraction * two ** noise.randint(low, high))

    # The product is a tie that c breaks, and a sum in a wider float would lose c.
    yield 1 + two**-12, 1 + two ** (12 - digits), two ** (-3 * digits)
    for _ in range(_SAMPLES):
        a, b = number(-4, 4), number(-4, 4)
        yield a, b, -form.rounded(a * b)
        yield number(form.lowest // 2, -form.lowest * 3 // 4), -number(-9, 9), number(-4, 4)
        tiny = form.lowest + 1 - digits, form.lowest + 3
        yield number(*tiny), number(-4, 4), -number(*tiny)


def _measure(form: _Format, build: Build, context: cl.Context, device: cl.Device) -> list[str]:
    cases, word, flags = list(_operands(form)), f"u{form.size}", cl.mem_flags
    operands = np.array([[form.bits(x) for x in case] for case in cases], word)
    results = np.empty((len(cases), 5), word)
    # A queue and programs of its own: the caller's queue may be waiting, and counts its programs.
    queue, programs = cl.CommandQueue(context, device), Programs(context, device)
    launch = Launch(build, "probe", (len(cases),), (1,), (Buffer(0), Buffer(1)))
    source = cl.Buffer(context, flags.READ_ONLY | flags.COPY_HOST_PTR, hostbuf=operands)
    target = cl.Buffer(context, flags.WRITE_ONLY, results.nbytes)
    programs.before_launching(kernel := programs.kernel(launch), launch.local_size)
    kernel(queue, launch.global_size, launch.local_size, source, target).wait()
    cl.enqueue_copy(queue, results, target)

    wrong: set[tuple[str, bool]] = set()  # with whether a subnormal took part
    for (a, b, c), given in zip(cases, results.tolist(), strict=True):
        exact = a + c, a * b, a * b + c, a / b, _root(a)
        for name, x, bits in zip(("add", "multiply", *OPERATIONS), exact, given, strict=True):
            if bits != form.bits(x):
                wrong.add((name, a < form.smallest_normal * 2**form.digits))
    flushes = not wrong.isdisjoint([("add", True), ("multiply", True)])
    # Where subnormals are flushed, float16 still needs to know about the normal numbers.
    inexact = {name for name, is_tiny in wrong if not (is_tiny and flushes)}
    return ["subnormals"] * flushes + [name for name in OPERATIONS if name in inexact]


def _root(x: Fraction) -> Fraction:
    """Near enough to round as the true root does."""
    scale = 2**200
    return Fraction(math.isqrt(x.numerator * x.denominator * scale**2), x.denominator * scale)
