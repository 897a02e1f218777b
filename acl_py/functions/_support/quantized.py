"""Scales, and the optional arguments of a product of 8-bit integers."""

from typing import Any

import numpy as np

from acl_py.dtypes import DType, as_dtype
from acl_py.functions._support.call import Array, Call
from acl_py.validate import Config, Finding, Status, ValidationError


def quantized_operands(
    call: Call, lhs: Any, rhs: Any, bias: Any, *zeros: Any, scale: Any, dst_zero: Any
) -> list[Array | None]:
    """The kernel's inputs. Python's numbers and lists take the dtype that their operand needs."""
    inputs = [call.read(lhs), call.read(rhs)]
    dtypes = (
        "int32",
        *(each.dtype for each in inputs),
        "float32",
        call.out_dtype or inputs[0].dtype,
    )
    with np.errstate(over="ignore"):
        given = zip((bias, *zeros, scale, dst_zero), dtypes, strict=True)
        rest = [None if each is None else call.read(each, as_dtype(dtype)) for each, dtype in given]
    return [*inputs, *rest]


def check_scales(call: Call, config: Config, scale: Any, dtype: DType | str) -> None:
    """Refuse a scale on the host that is zero or not finite in `dtype`. No rule sees its values."""
    if scale is None or not isinstance(scales := call.read(scale), np.ndarray):
        return
    with np.errstate(over="ignore"):
        rounded = scales.astype(dtype)
    if (bad := scales[~np.isfinite(rounded) | (rounded == 0)]).size:
        finding = Finding(
            f"{config.op}.scale-value",
            f"scale must be finite and not zero, once it is rounded to {dtype}",
            {"scale": bad.item(0)},
            "0 < abs(scale) < inf",
        )
        raise ValidationError(Status((finding,), (), (), config))
