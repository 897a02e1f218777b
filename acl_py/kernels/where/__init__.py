"""Where: choose between two tensors, element by element."""

from pathlib import Path
from types import MappingProxyType
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.elementwise import Elementwise
from acl_py.kernels.common.elementwise.broadcasting import draw_shapes, shape_rules
from acl_py.kernels.common.references import native, require
from acl_py.kernels.core.cases import Cases, Draw
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.where.profiles import ACL_RULES
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, Operand, OptionalInfo, Rule, inferred

condition, x, y, dst = map(Operand, ("condition", "x", "y", "dst"))
shape, _SHAPE_RULES = shape_rules("where", condition, x, y)


@attrs.frozen
class WhereConfig(Config):
    """One call of `WhereKernel`."""

    op = "where"
    rules = (
        *_SHAPE_RULES,
        Rule("where.condition-dtype", condition.dtype == "bool", why="condition must be bool"),
        Rule("where.input-dtype", y.dtype == x.dtype, why="y needs x's dtype"),
        Rule("where.dst-dtype", dst.dtype == x.dtype, why="dst needs x's dtype"),
    )
    profiles = MappingProxyType({"acl": ACL_RULES})
    inferred_dst = inferred(shape, x.dtype)

    condition: TensorInfo
    x: TensorInfo
    y: TensorInfo
    dst: OptionalInfo = None


def _build(draw: Draw) -> WhereConfig:
    dtype, (_, mask, first, second) = draw.dtype(), draw_shapes(draw, 3)
    return WhereConfig(
        TensorInfo(mask, "bool"), TensorInfo(first, dtype), TensorInfo(second, dtype)
    )


class WhereKernel(Kernel[WhereConfig]):
    """`dst = x if condition else y`, with NumPy's broadcasting. Every bit is kept."""

    validate, configure = entry_points(WhereConfig)
    variants = Elementwise(
        Path(__file__).with_name("where.cl"), lambda job: {}, ("condition", "x", "y")
    ).variants()
    cases = Cases(
        example=WhereConfig(
            TensorInfo((4, 6), "bool"), TensorInfo((4, 6), "float32"), TensorInfo((), "float32")
        ),
        build=_build,
        keeps_nan_bits=lambda config: True,
    )

    @staticmethod
    def reference(condition: ArrayLike, x: ArrayLike, y: ArrayLike) -> NDArray[Any]:
        """What dst holds afterwards, as a new array."""
        condition, x, y = native(condition), native(x), native(y)
        require(condition.dtype.kind == "b", f"condition must be bool, got {condition.dtype}")
        require(x.dtype == y.dtype, f"x is {x.dtype} and y is {y.dtype}")
        return np.asarray(np.where(condition, x, y), order="C")
