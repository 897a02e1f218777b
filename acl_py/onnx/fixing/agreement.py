"""Running a model before and after its repairs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import attrs
import numpy as np
from numpy.typing import NDArray

from acl_py.onnx import files
from acl_py.onnx.executor import Executor
from acl_py.onnx.fixing.ranges import Range
from acl_py.onnx.graph import Graph
from acl_py.onnx.nodes import quoted
from acl_py.runtime.device import Device

_Arrays: TypeAlias = Mapping[str, NDArray[Any]]


class DisagreementError(ValueError):
    """The repaired model does not give what the original does."""


def outputs(
    path: Path, feed: _Arrays, device: Device, seed: int, stated: Mapping[str, Range]
) -> _Arrays:
    """Those of the model in a file. Raises ValueError if a value leaves its stated range."""
    graph = Graph.of(files.load(path), files.reader_beside(path))
    inner = [name for name in stated if name not in feed]
    uses = {**graph.uses, **{name: graph.uses.get(name, 0) + 1 for name in inner}}
    watched = attrs.evolve(graph, outputs=(*graph.outputs, *inner), uses=uses)
    _require_within(feed, stated)
    results: Any = Executor(watched, lambda: device, seed).run(feed)
    _require_within(found := dict(zip(watched.outputs, results, strict=True)), stated)
    return {name: found[name] for name in graph.outputs}


def _require_within(arrays: _Arrays, stated: Mapping[str, Range]) -> None:
    for name, (low, high, _) in stated.items():
        array = np.asarray(arrays.get(name, ()))
        if array.size and not low <= array.min().item() <= array.max().item() <= high:
            held = f"{quoted(name)} holds {array.min()} to {array.max()}"
            raise ValueError(f"{held}, outside its --range of {low}:{high}")


def require_same(expected: _Arrays, got: _Arrays) -> None:
    for name, want in expected.items():
        have = got[name]
        if (have.dtype, have.shape) != (want.dtype, want.shape):
            types = f"{have.dtype}{list(have.shape)}, not {want.dtype}{list(want.shape)}"
            raise DisagreementError(f"its output {quoted(name)} would be {types}")
        bits = f"u{want.itemsize}"
        if count := np.count_nonzero(have.view(bits) != want.view(bits)):
            share = f"{count:,} of {want.size:,} elements"
            raise DisagreementError(f"its output {quoted(name)} would differ in {share}")
