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
from acl_py.explorer.samples import sample, tells
from acl_py.kernels.core.cases import Arrays
from acl_py.kernels.core.kernel import KERNELS, Kernel
from acl_py.runtime.device import Device
from acl_py.runtime.tensor import Tensor
from acl_py.testing import Case, Failure, check_case
from acl_py.testing.signature import MAX_ELEMENTS, MAX_TERMS, affordable, answer, window_shape
from acl_py.validate import Config

_METHOD = (
    "Each result is compared with the NumPy reference's, bit for bit. A time is the median of "
    "run_op and a wait, so on small tensors it is mostly the cost of a launch."
)
_BLIND = "On this data a kernel that did nothing would match too, so a match says little."
_REPEATS, _PATIENCE = 25, 0.1  # timed runs of a variant, and the seconds after which fewer do


def run(
    config: Config,
    device: Device | str | None,
    saved: Case | None = None,
    progress: Callable[[str], None] = lambda variant: None,
) -> Html:
    """The report of a run. `saved` is a fuzzer's case of this configuration, to take data from."""
    config = (config if saved is None else saved.config).replace(profile=None)
    kind = KERNELS[config.op]
    config.validate().raise_if_error()
    if config.dynamic:
        raise ValueError("Run needs every size: replace each ? with a number.")
    if not affordable(config):
        most = f"{MAX_ELEMENTS:,} elements, and windows of {MAX_TERMS:,} terms in all"
        raise ValueError(f"Run takes tensors of up to {most}: reduce a size.")
    kernel = kind.from_config(config, device=device)
    data = saved.data if saved is not None and saved.data else sample(kind, config)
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
        outcome = line(chosen, " ", verdict, " ", timing)
        rows.append((label, join([outcome, muted(explanation.reasons[name])])))
    replay = ""
    if saved is not None:
        replay = line(
            "The loaded case, as saved: ", _checked(saved, kernel.device, expected), gap=6
        )
    blind = isinstance(expected, dict) and not tells(kind, config, data, expected)
    source = "generated data" if saved is None else "the loaded data"
    return join(
        [
            line("On ", tag("b", kernel.device.name), f", with {source}.", gap=6),
            replay,
            markup.table(rows),
            markup.note(markup.AMBER, _BLIND) if blind else "",
            line(muted(_METHOD), gap=4),
            folded("Operands and the reference's result", _values(data, expected)),
            folded("Window", kernel.window.over(window_shape(kernel.config))),
            *_sources(kernel),
        ]
    )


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
    results = expected if isinstance(expected, dict) else {"": expected}
    several = len(results) > 1
    results = {f"result {name}" if several else "result": each for name, each in results.items()}
    with np.printoptions(threshold=120, edgeitems=2, precision=4, linewidth=100):
        values = {**data, **results}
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
