"""What a call costs on the host, measured on tensors too small for the device's work to show."""

import functools
import os
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import acl_py as acl
from benchmarks import floor
from benchmarks.case import Case, dense
from benchmarks.models import exported, inputs_of
from benchmarks.ours import Resident, attempt
from benchmarks.results import WRONG, Row, Timing
from benchmarks.timing import Timer, in_turn, measure
from benchmarks.workloads import SWEEPS

_ELEMENTS = 100  # with a thousand, a CPU's search would take longer than its launch
_VALIDATE_LIMIT = 50e-6
_BARE_LAUNCHES_FOR_EACH = 3
_FUNCTION_ALLOWANCE = 25e-6
_IMPORT_LIMIT = 0.1
_OPERATOR_LIMIT = 30e-6
_REPLAY_LIMIT = 1.5  # bare launches
_READY_LIMITS, _NEW_LENGTH_LIMIT = (30.0, 2.0), 0.02
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "tensor-add": lambda x, y: x + y,
    "tensor-scalar": lambda x, y: x * 2.0,
    "tensor-compare": lambda x, y: x < y,
    "tensor-in-place": lambda x, y: x.__iadd__(y),
}

# Ours, NVIDIA's, PoCL's and pyopencl's.
_CACHES = ("ACL_PY_CACHE_DIR", "CUDA_CACHE_PATH", "POCL_CACHE_DIR", "XDG_CACHE_HOME")
_CACHE_STATES = ("cold", "warm")
_TIME_IMPORT = """
import time, numpy
start = time.perf_counter()
import acl_py
print(time.perf_counter() - start)
"""
_TIME_SESSION = """
import sys, time, numpy
start = time.perf_counter()
from acl_py.onnx import Session
session = Session(sys.argv[1], device=sys.argv[2] or None)
session.run(None, {"pixel_values": numpy.zeros((1, 3, 224, 224), "float32")})
print(time.perf_counter() - start)
"""


def host_rows(
    device: acl.Device, device_name: str | None, wanted: Callable[[str], bool]
) -> Iterator[Row]:
    if wanted("import"):
        yield _row("import", attempt(_time_import, "import"), _IMPORT_LIMIT)
    dst, src = floor.buffers(device, 16)
    launch = floor.copier(device, dst, src, 16)

    def bare() -> Timing:
        return Timing(floor.time_launch(launch))

    yield _row("bare-launch", bare())
    timers = {
        name: functools.partial(attempt, functools.partial(_time_operator, apply, device), name)
        for name, apply in _OPERATORS.items()
        if wanted(name)
    }
    for name, timing in in_turn(timers).items():
        yield _row(name, timing, _OPERATOR_LIMIT)
    seen, named = set(), [device_name] if device_name else []
    for series, make in SWEEPS.items():
        case = make(_ELEMENTS)
        name = case.operator.function_name
        if name in seen or not case.operator.available:
            continue
        seen.add(name)
        # The limits of a set come from its other timings, so it is timed whole.
        if any(wanted(f"{name}:{step}") for step in ("validate", "run_op", "function")):
            try:
                yield from _repeated_calls(name, case, device, bare)
            except Exception as error:
                yield _row(name, Timing.failed(error))
        if any(wanted(f"{name}:first-{state}") for state in _CACHE_STATES):
            yield from _first_calls(name, ["-m", "benchmarks.first_call", series, *named])


def model_host_rows(
    device: acl.Device, device_name: str | None, wanted: Callable[[str], bool]
) -> Iterator[Row]:
    """How long a model takes to load and run once, to be replayed, and to plan a new length."""
    from acl_py.onnx import Session

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "model.onnx")
        if any(wanted(f"resnet50:first-{state}") for state in _CACHE_STATES):
            exported("resnet50", path)
            arguments = ["-c", _TIME_SESSION, str(path), device_name or ""]
            yield from _first_calls("resnet50", arguments, _READY_LIMITS)
        if wanted("replayed-launch"):
            exported("mobilenetv2", path)
            yield from _replayed_launch(Session(path, device=device))
        if wanted("minilm-new-length"):
            exported("minilm", path, any_length=True)
            session, feed = Session(path, device=device), inputs_of("minilm", 1)

            def run(length: int) -> float:
                start = time.perf_counter()
                session.run(None, {name: each[:, :length] for name, each in feed.items()})
                return time.perf_counter() - start

            extra = [run(length) - min(run(length), run(length)) for length in range(8, 24)]
            yield _row("minilm-new-length", Timing(statistics.median(extra)), _NEW_LENGTH_LIMIT)


def _replayed_launch(session: Any) -> Iterator[Row]:
    """The calling thread's CPU time to enqueue a run of MobileNetV2, over its launches."""
    device, feed = session.device, inputs_of("mobilenetv2", 1)
    tensors = {name: acl.asarray(each, device=device) for name, each in feed.items()}
    for _ in range(2):
        session.run(None, tensors)
    ((stage, *_),) = next(iter(session._executor._schedules.values())).legs
    launches = sum(len(segment.recording._launches) for segment in stage._segments)
    dst, src = floor.buffers(device, 16)
    bare = floor.copier(device, dst, src, 16)

    def timer(call: Callable[[], object], count: int) -> Timing:
        def once() -> float:
            device.queue.finish()
            start = time.thread_time()
            call()
            return (time.thread_time() - start) / count

        return Timing(statistics.median(once() for _ in range(25)))

    timings = in_turn(
        {
            "ours": lambda: timer(lambda: session.run(None, tensors), launches),
            "bare": lambda: timer(lambda: [bare() for _ in range(launches)], launches),
        }
    )
    yield _row("bare-launch-in-a-row", timings["bare"])
    yield _row("replayed-launch", timings["ours"], _REPLAY_LIMIT * (timings["bare"].seconds or 0))


def _row(name: str, timing: Timing, limit: float | None = None) -> Row:
    return Row(suite="host", name=name, group="host", ours=timing, limit=limit)


def _repeated_calls(name: str, case: Case, device: acl.Device, bare: Timer) -> Iterator[Row]:
    operator, resident = case.operator, Resident(case, case.reference(), device)
    kernel = resident.configure()

    def time_validate(profile: str | None) -> Timing:
        infos, attributes = map(dense, case.operands), {**case.attributes, "profile": profile}
        validate = functools.partial(operator.kernel.validate, *infos, **attributes)
        if profile is None:
            validate().raise_if_error()
        return Timing(measure(validate, lambda status: None))

    def bind(*tensors: acl.Tensor) -> Callable[[], object]:
        arguments = operator.function_arguments(tensors)
        bounds = {} if operator.indices is None else {"bounds": "skip"}
        return functools.partial(
            operator.function, *arguments, **case.attributes, **bounds, out=tensors[-1]
        )

    validations = {
        f"validate:{profile}" if profile else "validate": functools.partial(time_validate, profile)
        for profile in (None, *operator.kernel.config_type.profiles)
    }
    timings = in_turn(
        {
            **validations,
            "bare": bare,
            "run_op": lambda: resident.time_kernel(kernel),
            "function": lambda: resident.time(bind, lambda result: device.queue.finish()),
        }
    )
    launch, run_op = (timings[step].seconds or 0 for step in ("bare", "run_op"))
    limits = dict.fromkeys(validations, _VALIDATE_LIMIT) | {
        "run_op": _BARE_LAUNCHES_FOR_EACH * len(kernel.explain().launches) * launch,
        "function": run_op + _FUNCTION_ALLOWANCE,
    }
    for step, limit in limits.items():
        yield _row(f"{name}:{step}", timings[step], limit)


def _time_operator(apply: Callable[[Any, Any], Any], device: acl.Device) -> Timing:
    """In the calling thread's CPU time, with the allocation of the result."""
    arrays = np.random.default_rng(0).random((2, _ELEMENTS), np.float32)
    call = functools.partial(apply, *(acl.asarray(each, device=device) for each in arrays))
    if not all(np.array_equal(call(), apply(*arrays)) for _ in range(3)):  # the last is replayed
        return Timing(error=WRONG)
    return Timing(measure(call, lambda result: device.queue.finish(), clock=time.thread_time))


def _first_calls(
    name: str, arguments: list[str], limits: tuple[float | None, ...] = (None, None)
) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        caches = {variable: tempfile.mkdtemp(dir=folder) for variable in _CACHES}
        for state, limit in zip(_CACHE_STATES, limits, strict=True):
            timing = attempt(functools.partial(_time_process, arguments, caches), state)
            yield _row(f"{name}:first-{state}", timing, limit)


def _time_import() -> Timing:
    times = (_time_process(["-c", _TIME_IMPORT], {}).seconds or 0 for _ in range(5))
    return Timing(statistics.median(times))


def _time_process(arguments: list[str], environment: dict[str, str]) -> Timing:
    """Run a new Python, which prints the seconds that it measured."""
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=Path(__file__).parents[1],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"exit status {done.returncode}: {done.stderr[-200:]}")
    return Timing(float(done.stdout.split()[-1]))
