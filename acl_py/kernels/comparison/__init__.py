"""Comparison: one of six relations between broadcast tensors."""

import typing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.elementwise import Elementwise
from acl_py.kernels.common.elementwise.broadcasting import draw_shapes
from acl_py.kernels.common.references import native, require
from acl_py.kernels.comparison.config import ComparisonConfig, Relation
from acl_py.kernels.core.cases import Arrays, Cases, Draw
from acl_py.kernels.core.job import Job, Macros, element
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.tensor_info import TensorInfo

_RELATIONS = typing.get_args(Relation)
_IN_PTX = dict(zip(_RELATIONS, ("gt", "ge", "lt", "le", "eq", "neu"), strict=True))


def _macros(job: Job[ComparisonConfig]) -> Macros:
    dtype, operation = job.config.lhs.dtype, job.config.operation
    float64 = job.device.float64 and "float64 subnormals" not in job.device.inexact
    exact = {"float32": job.device.subnormals, "float64": float64}
    return element(dtype) | {
        "RELATION": operation.upper(),
        "PTX_RELATION": _IN_PTX[operation],
        "NATIVE": exact.get(dtype.name, False),
        "BOOL": dtype.kind == "b",
    }


def _build(draw: Draw) -> ComparisonConfig:
    dtype, (_, *shapes) = draw.dtype(), draw_shapes(draw, 2)
    lhs, rhs = (TensorInfo(shape, dtype) for shape in shapes)
    return ComparisonConfig(lhs, rhs, operation=draw.choice(_RELATIONS))


def _with_ties(config: ComparisonConfig, arrays: Arrays, random: np.random.Generator) -> Arrays:
    lhs, rhs = arrays["lhs"], arrays["rhs"]
    return {"rhs": np.where(random.random(rhs.shape) < 0.3, np.resize(lhs, rhs.shape), rhs)}


class ComparisonKernel(Kernel[ComparisonConfig]):
    """`dst = lhs > rhs`, or another relation, with NumPy's broadcasting.

    The two zeros are equal, and NaN satisfies only "not_equal".

    Attributes of `validate` and `configure`:
        operation: "greater", "greater_equal", "less", "less_equal", "equal" or "not_equal".
    """

    validate, configure = entry_points(ComparisonConfig)
    variants = Elementwise(
        Path(__file__).with_name("comparison.cl"), _macros, ("lhs", "rhs")
    ).variants()
    cases = Cases(
        example=ComparisonConfig(TensorInfo((4, 6), "float32"), TensorInfo((6,), "float32")),
        build=_build,
        data=_with_ties,
        keeps_nan_bits=lambda config: True,
    )

    @staticmethod
    def reference(lhs: ArrayLike, rhs: ArrayLike, *, operation: str = "greater") -> NDArray[Any]:
        """What dst holds afterwards, as a new array."""
        lhs, rhs = native(lhs), native(rhs)
        require(operation in _RELATIONS, f"unknown operation {operation!r}")
        require(lhs.dtype == rhs.dtype, f"lhs is {lhs.dtype} and rhs is {rhs.dtype}")
        with np.errstate(invalid="ignore"):
            return np.asarray(getattr(np, operation)(lhs, rhs), order="C")
