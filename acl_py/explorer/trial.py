"""Run: each capable variant checked against the reference and timed."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import attrs
import numpy as np

from acl_py.display import markup
from acl_py.display.markup import Html, badge, code, folded, join, line, listing, muted, tag
from acl_py.display.variants import standing
from acl_py.kernels.cases import Arrays
from acl_py.kernels.kernel import KERNELS, Kernel
from acl_py.runtime.device import Device
from acl_py.runtime.tensor import Tensor
from acl_py.testing import Case, Failure, check_case
from acl_py.testing.generation import data_for
from acl_py.testing.oracle import MOST_ELEMENTS, affordable, answer
from acl_py.validate import Config

_METHOD = (
    "Each result is compared with the NumPy reference's, bit for bit. A time is the median of "
    "run_op and a wait, so on small tensors it is mostly the cost of a launch."
)
_SEEDS = 8  # tries at data that does not make the reference raise
_REPEATS, _PATIENCE = 25, 0.1  # timed runs of a variant, and the seconds after which fewer do


def run(
    config: Config,
    device: Device | str | None,
    saved: Case | None = None,
    progress: Callable[[str], None] = lambda variant: None,
) -> Html:
    """The report of a run. `saved` is a fuzzer's case of this configuration, to take data from."""
    config, kind = config.replace(profile=None), KERNELS[config.op]
    config.validate().raise_if_error()
    if config.dynamic:
        raise ValueError("Run needs every size: replace each ? with a number.")
    if not affordable(config):
        raise ValueError(f"Run takes tensors of up to {MOST_ELEMENTS:,} elements: reduce a size.")
    kernel = kind.from_config(config, device=device)
    data = saved.data if saved is not None and saved.data else _data(kind, config)
    case = Case(config, data) if saved is None else attrs.evolve(saved, data=data)
    expected = answer(kind, config, data)
    explanation, rows = kernel.explain(), []
    for name in dict.fromkeys([explanation.variant, *explanation.capable, *explanation.reasons]):
        capable, verdict, seconds = name in explanation.capable, "", ""
        if capable:
            progress(name)
            verdict = _checked(attrs.evolve(case, variant=name), kernel.device, expected)
            if not isinstance(expected, Exception):
                seconds = f"{_seconds(kernel.with_variant(name), data) * 1e6:,.0f} µs"
        label, timing = (tag("span", x, style="white-space:nowrap") for x in (code(name), seconds))
        chosen = standing(name == explanation.variant, capable)
        rows.append((label, chosen, verdict, timing, muted(explanation.reasons[name])))
    replay = ""
    if saved is not None:
        replay = line(
            "The loaded case, as saved: ", _checked(saved, kernel.device, expected), gap=6
        )
    source = "generated data" if saved is None else "the loaded data"
    return join(
        [
            line("On ", tag("b", kernel.device.name), f", with {source}.", gap=6),
            replay,
            markup.table(rows, ("variant", "", "result", "time", "why")),
            line(muted(_METHOD), gap=4),
            folded("Operands and the reference's result", _values(data, expected)),
            folded("Window", kernel.window.over(config.resolved().operands["dst"].shape)),
            *_sources(kernel),
        ]
    )


def _data(kind: type[Kernel[Any]], config: Config) -> Arrays:
    for seed in range(_SEEDS):
        data = data_for(kind, config, np.random.default_rng(seed))
        if not isinstance(answer(kind, config, data), Exception):
            break
    return data


def _checked(case: Case, device: Device, expected: object) -> Html:
    try:
        check_case(case, device=device)
    except Failure as failure:
        return join([badge("fails", markup.RED), f" {failure.property}: {failure.detail}"])
    raised = isinstance(expected, Exception)
    return badge(f"same {type(expected).__name__}" if raised else "matches", markup.GREEN)


def _seconds(kernel: Kernel[Any], data: Arrays) -> float:
    tensors = [
        Tensor.from_numpy(
            data[name] if name in data else np.zeros(info.sizes, info.dtype),
            info,
            device=kernel.device,
        )
        for name, info in kernel.config.operands.items()
    ]
    kernel.run_op(*tensors).wait()
    times: list[float] = []
    while len(times) < _REPEATS and sum(times) < _PATIENCE:
        start = time.perf_counter()
        kernel.run_op(*tensors).wait()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def _values(data: Arrays, expected: object) -> Html:
    with np.printoptions(threshold=120, edgeitems=2, precision=4, linewidth=100):
        values = {**data, "result": expected}
        return listing("\n\n".join(f"{name}:\n{value}" for name, value in values.items()))


def _sources(kernel: Kernel[Any]) -> Iterator[Html]:
    for name in kernel.explain().capable:
        launches = kernel.with_variant(name).explain().launches
        programs = {(each.file, *each.options): each.source for each in launches}
        parts = [
            join([line(code(" ".join(build)), gap=6), listing(source)])
            for build, source in programs.items()
        ]
        if parts:
            yield folded(f"OpenCL source of {name}", *parts)
