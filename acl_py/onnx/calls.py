"""What a kernel's rules say of a call with symbols for sizes. Networks repeat their calls."""

import functools
from collections.abc import Sequence

from acl_py.dtypes import DType
from acl_py.onnx import profiles, symbols
from acl_py.onnx.values import Dim, Dims
from acl_py.tensor_info import Shape, TensorInfo
from acl_py.validate import Config, DeviceInfo, Status

_COMPARES_SIZES = ("broadcast", "shape", "inner-size")  # how the ids of such kernel rules end
_remembered = functools.lru_cache(maxsize=4096)

_Results = list[tuple[list[Dim | None], DType]]


@_remembered
def _judged(config: Config, device: DeviceInfo | None) -> tuple[Status, list[TensorInfo]]:
    """The verdict, and the outputs as they are given or inferred."""
    evaluation = (schema := config.schema()).evaluate(config, device)
    return Status._of(evaluation, config, device), [evaluation.scope[n] for n in schema.outputs]


def verdict(config: Config, device: DeviceInfo | None) -> Status:
    return _judged(config, device)[0]


@_remembered
def library_verdict(config: Config, profile: str) -> Status:
    return profiles.library_call(config, profile).validate()


@_remembered
def dense(info: TensorInfo) -> TensorInfo:
    return TensorInfo(info.shape, info.dtype)


def results(config: Config, shapes: Sequence[Dims]) -> _Results:
    """The sizes and dtype of each output, for inputs of these shapes."""
    if not config.dynamic:
        return [([*info.shape], info.dtype) for info in _judged(config, None)[1]]
    pattern, back = symbols.renumbered(shapes)
    return [([back.get(d, d) for d in dims], dtype) for dims, dtype in _results(config, pattern)]


@_remembered
def _results(config: Config, shapes: tuple[Dims, ...]) -> _Results:
    def infer(name: str, *sizes: Shape) -> Shape | None:
        resized = _accepted(config, sizes)
        return None if resized is None else resized.operands[name].shape

    infos = config.resolved().operands
    return [
        (symbols.carried(infos[n].shape, functools.partial(infer, n), shapes), infos[n].dtype)
        for n in config.schema().outputs
    ]


def settled(status: Status, shapes: Sequence[Dims]) -> list[str]:
    """The deferred rules that hold whatever the symbols stand for."""
    config = status.config
    compared = [
        finding.rule
        for finding in status.deferred
        if finding.rule.startswith(config.op) and finding.rule.endswith(_COMPARES_SIZES)
    ]
    inputs = shapes[: len(shapes) - len(config.schema().inferred)]
    return compared if compared and _always(config, symbols.renumbered(inputs)[0]) else []


@_remembered
def _always(config: Config, shapes: tuple[Dims, ...]) -> bool:
    config = config.replace(**dict.fromkeys(config.schema().inferred))
    return symbols.always(lambda *sizes: _accepted(config, sizes), shapes)


@_remembered
def _accepted(config: Config, shapes: tuple[Shape, ...]) -> Config | None:
    """The call with operands of these shapes, and its outputs filled in, if it is a valid one."""
    pairs = zip(config.operands.items(), shapes, strict=True)
    try:
        infos = {name: TensorInfo(shape, info.dtype) for (name, info), shape in pairs}
    except ValueError:  # too large
        return None
    resized = config.replace(**infos)
    return resized.resolved() if resized.validate() else None
