"""Asking an operator's reference."""

import functools
import inspect
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from acl_py.kernels.cases import Arrays
from acl_py.kernels.kernel import Kernel
from acl_py.validate import Config

Kind: TypeAlias = type[Kernel[Any]]
Answer: TypeAlias = NDArray[Any] | ValueError | IndexError

MOST_ELEMENTS = 2**18  # a larger operand is validated, and never given values


def operands_read(kind: Kind) -> tuple[str, ...]:
    """The operands that the reference takes: the inputs, and dst if the operator reads it."""
    names = kind.config_type.schema().operands
    return names if _takes_dst(_reference(kind)) else names[:-1]


def affordable(config: Config) -> bool:
    """Whether each operand, dst included if it can be inferred, is small enough to make."""
    return all(
        max(info.size, info.nbytes // info.dtype.itemsize, *info.sizes) <= MOST_ELEMENTS
        for info in config.resolved().operands.values()
    )


def answer(kind: Kind, config: Config, arrays: Arrays) -> Answer:
    """The reference's result, or its objection. A result that dst cannot hold is an objection."""
    attributes, dst = config.attributes, config.operands.get("dst")
    for name, domain in config.schema().attributes.items():
        # The reference does not see dst, so it is told the dtype that None leaves to dst.
        if (
            dst is not None
            and domain.dtypes
            and None in domain.choices
            and attributes[name] is None
        ):
            attributes[name] = dst.dtype.name
    try:
        result = np.asarray(_reference(kind)(*map(arrays.get, operands_read(kind)), **attributes))
    except (ValueError, IndexError) as error:
        return error
    if dst is not None and (result.shape, result.dtype) != (dst.shape, dst.dtype):
        return ValueError(f"its result is {result.dtype} {result.shape}, and dst is {dst}")
    return result


@functools.cache
def _takes_dst(reference: Any) -> bool:
    return "dst" in inspect.signature(reference).parameters


def _reference(kind: Any) -> Any:
    return kind.reference
