"""Run an ONNX model, and print a digest of its outputs. Two devices are compared.

Exits 0 if it ran and the devices agree, 1 if they differ or the model cannot run on one, and 2 if a
file or an input is unusable.
"""

import argparse
import contextlib
import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from acl_py.cli._input import add_inputs, add_shapes, shapes_of
from acl_py.cli._output import complain, say

if TYPE_CHECKING:
    from acl_py.graph.steps import Step
    from acl_py.onnx import Session


class _Seen(NamedTuple):
    """A kernel call, by the nodes whose work it does."""

    nodes: str
    seconds: float
    digest: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL.onnx")
    add_inputs(parser)
    add_shapes(parser)
    parser.add_argument(
        "--device", action="append", help="gpu, cpu or part of a name; give it twice to compare"
    )
    parser.add_argument("--out", metavar="FILE.npz", help="write the outputs, of the first device")
    parser.add_argument("--times", action="store_true", help="list the time of each node")


def run(arguments: argparse.Namespace) -> int:
    try:
        from acl_py.onnx import RefusedModelError
    except ImportError as error:
        return complain(str(error))
    try:
        return _run(arguments)
    except (RefusedModelError, MemoryError) as error:
        complain(f"cannot run {arguments.model!r}: {str(error) or 'the host is out of memory'}")
        return 1
    except (ValueError, IndexError) as error:
        return complain(f"cannot run {arguments.model!r}: {error}")


def _run(arguments: argparse.Namespace) -> int:
    from acl_py.cli import _arrays
    from acl_py.onnx import Session
    from acl_py.onnx.nodes import quoted

    shapes, devices = shapes_of(arguments), arguments.device or [None]
    sessions = [Session(arguments.model, device=each, seed=arguments.seed) for each in devices]
    feed, files = _arrays.read(arguments.inputs, sessions[0].get_inputs())
    feed |= _arrays.random(sessions[0].get_inputs(), feed, shapes, arguments.seed)
    if arguments.out is not None:
        _arrays.require_writable(Path(arguments.out), [*files, Path(arguments.model)])
    results = [_outputs(session, feed) for session in sessions]
    for name, array in results[0].items():
        say(f"{quoted(name)}: {array.dtype}{list(array.shape)}")
    digests = [_digest(outputs.values()) for outputs in results]
    for session, digest in zip(sessions, digests, strict=True):
        if arguments.times:
            _say_times(_watched(session, feed))
        say(f"{digest}  {session.device.name} ({session.device.driver})")
    if arguments.out is not None:
        _arrays.write(Path(arguments.out), results[0])
    for other, digest in zip(sessions[1:], digests[1:], strict=True):
        if digest != digests[0]:
            for executor in (sessions[0]._executor, other._executor):  # so that their steps line up
                executor.runner.fuses_for_gpu = False
                executor._schedules.clear()
            pairs = zip(_watched(sessions[0], feed), _watched(other, feed), strict=False)
            first = next((one.nodes for one, two in pairs if one.digest != two.digest), None)
            say(f"The devices differ, first at {first or 'a fused product, constant or output'}.")
            return 1
    if len(sessions) > 1:
        say("The devices agree.")
    return 0


def _outputs(session: "Session", feed: Mapping[str, Any]) -> dict[str, Any]:
    from rich.console import Console
    from rich.progress import Progress

    with contextlib.ExitStack() as shown:
        if (console := Console(stderr=True)).is_terminal:
            bar = shown.enter_context(Progress(console=console, transient=True))
            task = bar.add_task("Compiling kernels", total=None)
            session.progress = lambda done, total: bar.update(task, completed=done, total=total)
        outputs = session.run(None, feed)
    return {each.name: array for each, array in zip(session.get_outputs(), outputs, strict=True)}


def _digest(arrays: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(f"{array.dtype.name}{list(array.shape)}".encode() + array.tobytes())
    return digest.hexdigest()[:16]


def _watched(session: "Session", feed: Mapping[str, Any]) -> list[_Seen]:
    seen = []

    def watch(step: "Step", seconds: float, outputs: Sequence[Any]) -> None:
        nodes = " + ".join(map(str, step.origins))
        seen.append(_Seen(nodes, seconds, _digest(each.numpy() for each in outputs)))

    session._executor.run(feed, watch=watch)
    return seen


def _say_times(calls: Iterable[_Seen]) -> None:
    """Each kernel is waited for, so their sum is more than a run takes."""
    times = Counter[str]()
    for nodes, seconds, _ in calls:
        times[nodes] += round(seconds * 1e6)
    for nodes, time in (*times.items(), ("in all", times.total())):
        say(f"{time:12,} us  {nodes}")
