"""Several elementwise steps on floats as one kernel, which rounds after each as they would."""

import functools
import math
from collections.abc import Sequence
from pathlib import Path

import attrs

from acl_py.graph.steps import Step, View
from acl_py.kernels import Job, Kernel, element, entry_points
from acl_py.kernels.common.elementwise import Elementwise
from acl_py.kernels.common.epilogue import Epilogue
from acl_py.kernels.common.links import (
    MAX_LINKS,
    MAX_NUMBERS,
    OPERATIONS,
    link_macros,
    link_parameters,
)
from acl_py.kernels.core.job import Macros
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, DeviceInfo, Operand, OptionalInput, arithmetic_rules
from acl_py.validate.config import validate

_INPUTS = ("a", "b", "c")


@attrs.frozen
class ChainConfig(Config):
    op, _is_listed = "chain", False
    device_rules = arithmetic_rules(Operand("a").dtype != "bool", Operand("a").dtype, math=True)

    a: TensorInfo
    b: OptionalInput
    c: OptionalInput
    dst: TensorInfo
    links: tuple[int, ...] = attrs.field(kw_only=True)
    numbers: tuple[float, ...] = attrs.field(kw_only=True)
    epilogue: Epilogue | None = attrs.field(kw_only=True)


def _macros(job: Job[ChainConfig]) -> Macros:
    return {**element(job.config.a.dtype), **link_macros(job.config)}


class ChainKernel(Kernel[ChainConfig]):
    validate, configure = entry_points(ChainConfig)
    variants = Elementwise(
        Path(__file__).with_name("chain.cl"),
        _macros,
        _INPUTS,
        link_parameters,
    ).variants()


def link_of(step: Step) -> str | None:
    """The step as an operation of a chain, if it can be one."""
    config = step.config
    if config.op not in ("arithmetic", "unary", "activation") or config.dst.dtype.kind != "f":
        return None
    operation = "activate" if config.op == "activation" else config.operation
    return operation if operation in OPERATIONS else None


@functools.lru_cache(maxsize=1024)  # layers repeat
def runs_on(config: ChainConfig, device: DeviceInfo) -> bool:
    return bool(validate(config, device))


def epilogue_of(step: Step) -> Epilogue:
    return Epilogue(step.config.activation, step.config.alpha, step.config.beta)


def replacing_nan(test: Step, choice: Step) -> Step | None:
    """One step for an `isnan` and the `where` that it decides, if that puts a number for NaN."""
    (x,), (_, filler, kept), (dst,) = test.inputs, choice.inputs, choice.outputs
    number = number_in(filler)
    if kept != x or x.info.dtype.kind != "f" or number is None or math.isnan(number):
        return None
    how = {"links": (OPERATIONS.index("unless_nan"), 0, len(_INPUTS)), "numbers": (number,)}
    absent = dict.fromkeys(("b", "c", "epilogue"))
    return Step.of(ChainKernel, {"a": x, "dst": dst}, how | absent, test.origins + choice.origins)


def number_in(view: View) -> float | None:
    """Its value, if it is one constant."""
    data = view.storage.data
    return None if data is None or view.info.size != 1 else float(data[view.info.region.start])


def chained(steps: Sequence[Step]) -> Step | None:
    """One step that writes the last one's result, if the kernel has room for them all."""
    results = [step.outputs[0] for step in steps]
    given = dict.fromkeys(view for step in steps for view in step.inputs if view not in results)
    numbers = {view: number for view in given if (number := number_in(view)) is not None}
    inputs = [view for view in given if view not in numbers]
    epilogues = [epilogue_of(step) for step in steps if link_of(step) == "activate"]
    fits = len(steps) <= MAX_LINKS and len(numbers) <= MAX_NUMBERS and len(epilogues) <= 1
    if not (fits and 1 <= len(inputs) <= len(_INPUTS)):
        return None
    places: dict[View, int] = {}
    for first, views in ((0, inputs), (3, list(numbers)), (3 + MAX_NUMBERS, results)):
        places |= {view: at for at, view in enumerate(views, first)}
    links = [
        number
        for step in steps
        for number in (OPERATIONS.index(link_of(step)), *(places[step.inputs[i]] for i in (0, -1)))
    ]
    operands = {**dict(zip(_INPUTS, inputs, strict=False)), "dst": results[-1]}
    how = {"links": links, "numbers": [*numbers.values()], "epilogue": next(iter(epilogues), None)}
    absent = dict.fromkeys(_INPUTS[len(inputs) :])
    origins = (origin for step in steps for origin in step.origins)
    return Step.of(ChainKernel, operands, how | absent, origins)
