"""All that the fuzzer assumes about an operator's outputs, attributes and reference."""

import inspect
from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

import attrs
import numpy as np
from numpy.typing import NDArray

from acl_py.kernels.core import selector
from acl_py.kernels.core.cases import Arrays, Draw
from acl_py.kernels.core.job import GROUP, Job
from acl_py.kernels.core.kernel import KERNELS, Kernel
from acl_py.tensor_info import TensorInfo
from acl_py.testing.bitwise import describe, differing, ulps_apart
from acl_py.validate import Config, DeviceInfo, Status
from acl_py.validate.attributes import Domain

T = TypeVar("T")
KernelType: TypeAlias = type[Kernel[Any]]
Answer: TypeAlias = dict[str, NDArray[Any]] | ValueError | IndexError

MAX_ELEMENTS = 2**18  # a larger operand is validated, and never given values
MAX_TERMS = 2**27  # of all results together

_ODD_FLOATS = (0.5, -0.0, 1e-45, 1e300, -np.inf, np.nan)

# Real devices seldom break a device rule.
MINIMAL_DEVICE = DeviceInfo(
    name="minimal",
    driver="none",
    kind="other",
    compute_units=1,
    max_buffer=2**12,
    global_memory=2**14,
    local_memory=0,
    max_group=1,
    float64=False,
    subnormals=False,
    atomics64=False,
)
_CAPABLE = attrs.evolve(MINIMAL_DEVICE, float64=True, subnormals=True)
POOR_DEVICES = (
    MINIMAL_DEVICE,
    *(
        attrs.evolve(_CAPABLE, inexact=(f"float32 {each}", f"float64 {each}"))
        for each in ("fma", "division", "sqrt")
    ),
)

# Operands


def output_names(config: Config) -> tuple[str, ...]:
    return config.schema().outputs


def inferable(config: Config) -> tuple[str, ...]:
    """The outputs that a caller may leave out."""
    return tuple(config.schema().inferred)


def outputs(config: Config) -> dict[str, TensorInfo]:
    return {name: info for name, info in config.operands.items() if name in output_names(config)}


def inputs(config: Config) -> dict[str, TensorInfo]:
    return {name: info for name, info in config.operands.items() if name not in outputs(config)}


def lacks_outputs(config: Config) -> bool:
    return len(outputs(config)) < len(output_names(config))


def window_shape(config: Config) -> tuple[int, ...]:
    """The sizes that a window is a part of."""
    return config.operands[output_names(config)[0]].sizes


def arguments(config: Config, tensors: Mapping[str, T]) -> list[T]:
    """The tensors as `run_op` takes them."""
    return [tensors[name] for name in config.operands]


def dense(config: Config) -> Config:
    """With its outputs filled in, every operand row-major and unpadded, and no profile."""
    infos = {
        n: TensorInfo(info.shape, info.dtype) for n, info in config.resolved().operands.items()
    }
    return config.replace(**infos, profile=None)


def affordable(config: Config) -> bool:
    """Whether each operand is small enough to make, and the reference's results and work too."""
    free = config.replace(**dict.fromkeys(inferable(config)), profile=None)
    status, results = free.validate(), outputs(free := free.resolved()).values()
    beyond_counting = {f"tensor.{name}-size" for name in inferable(config)}
    if not beyond_counting.isdisjoint(broken(status)) or any(
        max(info.size, info.nbytes // info.dtype.itemsize, *info.sizes) > MAX_ELEMENTS
        for info in (*config.operands.values(), *results)
    ):
        return False
    cases = KERNELS[config.op].cases if status and config.op in KERNELS else None
    return not cases or all(info.size * cases.terms(free) <= MAX_TERMS for info in results)


# Attributes


def listed_attributes(config: Config) -> dict[str, tuple[object, ...]]:
    """By attribute, the values that its annotation lists."""
    return {name: domain.choices for name, domain in config.schema().attributes.items()}


def listed_values(config: Config) -> dict[str, object]:
    """Each operand's dtype by its name, and each attribute that has a listed value."""
    listed = listed_attributes(config)
    dtypes = {name: info.dtype.name for name, info in config.operands.items()}
    return dtypes | {name: v for name, v in config.attributes.items() if v in listed[name]}


def draw_attribute(config: Config, name: str, near: int, draw: Draw) -> object:
    """A value of the attribute's type: a listed one, or a number close to `near`."""
    return _draw_value(config.schema().attributes[name], getattr(config, name), near, draw)


def _draw_value(domain: Domain, now: Any, near: int, draw: Draw) -> object:
    if not domain.is_open or (domain.choices and draw.integer(0, 1)):
        return draw.choice(domain.choices)
    if domain.nested:
        return {each.name: _draw_value(each, None, near, draw) for each in domain.fields}
    number = near + draw.choice((0, 1, -1))
    if domain.takes_tuples and not (domain.integers and draw.integer(0, 1)):
        items = list(now) if isinstance(now, tuple) else []
        at, (replaced, added) = draw.integer(0, len(items)), draw.choice(((1, 1), (1, 0), (0, 1)))
        item = draw.choice((number, *_ODD_FLOATS)) if domain.float_tuples else number
        return (*items[:at], *[item] * added, *items[at + replaced :])
    return draw.choice((float(number), *_ODD_FLOATS)) if domain.floats else number


def checked_attributes(kernel: KernelType, given: Mapping[str, Any]) -> dict[str, object]:
    """In their plain spelling. Raises ValueError for a name or value that the kernel lacks."""
    domains, plain = kernel.config_type.schema().attributes, {}
    for name, value in given.items():
        if name not in domains:
            known = ", ".join(domains)
            raise ValueError(f"unknown attribute {name!r}: {kernel.__name__} has {known}")
        plain[name] = domains[name].normalise(value)
        if not (condition := domains[name].rule(kernel.config_type.op).condition).evaluate(plain):
            raise ValueError(f"attributes needs that {condition}, got {value!r}")
    return plain


# Rules and variants


def broken(status: Status) -> set[str]:
    return {violation.rule for violation in status.violations}


def job_of(config: Config, device: DeviceInfo, wide: bool = False) -> Job[Config]:
    return Job(config.resolved(), device, wide, min(GROUP, device.max_group))


def capable(
    kernel: KernelType, config: Config, device: DeviceInfo, wide: bool = False
) -> list[str]:
    """The variants that can run an accepted configuration, found without compiling any."""
    candidates = selector.weigh(kernel.variants, job_of(config, device, wide))
    return [each.variant.name for each in candidates if not each.objections]


# The reference


def read_of(kernel: KernelType, operands: Mapping[str, T]) -> dict[str, T]:
    """Those of `operands` that the reference takes."""
    return {name: operands[name] for name in operands_read(kernel) if name in operands}


def operands_read(kernel: Any) -> tuple[str, ...]:
    """The inputs, optional ones too, and the outputs that the reference reads."""
    written = output_names(kernel.cases.example)
    taken = inspect.signature(kernel.reference).parameters
    return tuple(n for n in kernel.config_type.schema().operands if n not in written or n in taken)


def answer(kernel: Any, config: Config, arrays: Arrays) -> Answer:
    """The reference's result for each output, or its objection.

    A result that does not fit is an objection.
    """
    attributes, given = config.attributes, outputs(config)
    for name, domain in config.schema().attributes.items():
        # The reference does not see dst, so it is told the dtype that None leaves to dst.
        if "dst" in given and domain.dtypes and None in domain.choices and attributes[name] is None:
            attributes[name] = given["dst"].dtype.name
    try:
        result = kernel.reference(*map(arrays.get, operands_read(kernel)), **attributes)
    except (ValueError, IndexError) as error:
        return error
    names = output_names(config)
    results = dict(zip(names, map(np.asarray, result if len(names) > 1 else [result]), strict=True))
    for name, each in results.items():
        if name in given and (each.shape, each.dtype) != (given[name].shape, given[name].dtype):
            return ValueError(f"it gives {each.dtype} {each.shape}, and {name} is {given[name]}")
    return results


def mismatch(
    kernel: KernelType, config: Config, arrays: Arrays, results: Arrays, expected: Arrays
) -> str | None:
    """How the outputs fall short of the operator's promise, if they do."""
    for name, result in results.items():
        different = differing(result, expected[name], not kernel.cases.keeps_nan_bits(config))
        if kernel.cases.ulps and result.dtype.kind == "f":
            different &= ulps_apart(result, expected[name]) > kernel.cases.ulps
        if different.any() and not kernel.cases.allows(config, arrays, result):
            return describe(result, expected[name], different)
    return None
