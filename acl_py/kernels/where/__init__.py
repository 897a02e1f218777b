"""Where: choose between two tensors, element by element."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels import Cases, Draw, Kernel, entry_points
from acl_py.kernels.elementwise import Elementwise
from acl_py.kernels.elementwise.declaring import draw_shapes, shape_rules
from acl_py.kernels.references import native, require
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, Operand, OptionalInfo, Rule, inferred
from acl_py.window import Window

if TYPE_CHECKING:
    from pyopencl import CommandQueue, Event

    from acl_py.runtime.tensor import Tensor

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

    def run_op(  # type: ignore[override]
        self,
        condition: Tensor,
        x: Tensor,
        y: Tensor,
        dst: Tensor,
        *,
        window: Window | None = None,
        queue: CommandQueue | None = None,
        wait_for: Iterable[Event] | None = None,
    ) -> Event:
        return self._dispatcher.run((condition, x, y, dst), window, queue, wait_for)
