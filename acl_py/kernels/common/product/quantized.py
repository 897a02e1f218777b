"""What the products of 8-bit integers share: rules, the end of a reference, and cases."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.dtypes import DType, as_dtype
from acl_py.kernels.common.references import native, require
from acl_py.kernels.common.saturation import round_saturated
from acl_py.kernels.core.cases import Arrays, Draw
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Operand, Rule, dynamic_function
from acl_py.validate.shapes import stretches_to
from acl_py.validate.terms import Term

BYTES = (as_dtype("int8"), as_dtype("uint8"))

_bias, _scale, _dst_zero, _dst = map(Operand, ("bias", "scale", "dst_zero", "dst"))


@dynamic_function
def _result_dtype(src: DType, scale: TensorInfo | None, dst_zero: TensorInfo | None) -> DType:
    return as_dtype("int32") if scale is None else src if dst_zero is None else dst_zero.dtype


def result_dtype(src: Operand) -> Term:
    return _result_dtype(src.dtype, _scale, _dst_zero).named("result_dtype")


def optional_rule(op: str, operand: Operand, aspect: str, holds: Term, why: str) -> Rule:
    name = operand.text.replace("_", "-")
    return Rule(f"{op}.{name}-{aspect}", operand.given.implies(holds), why=why)


def quantized_rules(op: str, *inputs: Operand) -> tuple[Rule, ...]:
    """All but those on the shapes of the scale and of the inputs' zero points."""
    rules = []
    for each in inputs:
        zero, why = Operand(f"{each}_zero"), f"{each} must be int8 or uint8"
        rules.append(Rule(f"{op}.{each}-dtype", each.dtype.isin(BYTES), why=why))
        why = f"{zero} needs {each}'s dtype"
        rules.append(optional_rule(op, zero, "dtype", zero.dtype == each.dtype, why))
    table = (
        (_bias, "dtype", _bias.dtype == "int32", "bias is added to the int32 sum"),
        (_scale, "dtype", _scale.dtype == "float32", "scale must be float32"),
        (_dst_zero, "dtype", _dst_zero.dtype.isin(BYTES), "dst_zero must be int8 or uint8"),
        (_dst_zero, "shape", stretches_to(_dst_zero.shape, (1,)), "dst has one zero point"),
        (_dst_zero, "scale", _scale.given, "without a scale dst is int32, and has no zero point"),
    )
    why = (
        "dst is int32 without a scale, and with one has the dtype of dst_zero or else of the input"
    )
    fits = Rule(f"{op}.dst-dtype", _dst.dtype == result_dtype(inputs[0]), why=why)
    return (*rules, *(optional_rule(op, *row) for row in table), fits)


def centred(values: ArrayLike, zero: ArrayLike | None, shape: tuple[int, ...]) -> NDArray[Any]:
    """For a reference: `values - zero` as int32, where `zero` must broadcast to `shape`."""
    values = native(values)
    require(values.dtype in BYTES, f"{values.dtype} is not int8 or uint8")
    require(values.ndim, "a scalar has no axis to multiply along")
    return np.asarray(values.astype(np.int32) - stretched(zero, values.dtype, shape))


def stretched(values: ArrayLike | None, dtype: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    """For a reference: an optional operand, which is 0 if it is absent."""
    values = np.zeros((), dtype) if values is None else native(values)
    require(values.dtype == dtype, f"expected {np.dtype(dtype)}, got {values.dtype}")
    return np.broadcast_to(values, shape)


def requantized(
    total: NDArray[Any], scale: NDArray[Any] | None, zero: ArrayLike | None, dtype: DType
) -> NDArray[Any]:
    """For a reference: what dst holds for an int32 sum. `dtype` is the input's."""
    if scale is None:
        require(zero is None, "dst_zero needs a scale")
        return np.array(total, order="C")
    dtype = dtype if zero is None else native(zero).dtype
    require(dtype in BYTES, f"dst_zero is {dtype}")
    with np.errstate(all="ignore"):
        scaled = np.asarray(total.astype(np.float32) * scale)
    return np.array(round_saturated(scaled, stretched(zero, dtype, (1,))[0], dtype), order="C")


def draw_optional(draw: Draw, **operands: tuple[tuple[int, ...], Any]) -> dict[str, Any]:
    """Some of these operands, each given as a shape and a dtype, and perhaps `dst_zero`."""
    infos = {name: TensorInfo(*each) for name, each in operands.items() if draw.integer(0, 2)}
    if "scale" in infos and draw.integer(0, 2):
        infos["dst_zero"] = TensorInfo(draw.choice(((), (1,))), draw.choice(BYTES))
    return infos


def moderate_data(config: Any, arrays: Arrays, random: np.random.Generator) -> Arrays:
    """Mostly scales and biases that do not saturate dst. Powers of two make ties."""
    if not random.integers(4):
        return {}
    made = {}
    if "scale" in arrays:
        powers = 2.0 ** random.integers(-13, -5, arrays["scale"].shape)
        made["scale"] = np.asarray(powers * random.choice([1, 1.37]), arrays["scale"].dtype)
    if "bias" in arrays:
        made["bias"] = random.integers(-9999, 9999, arrays["bias"].shape).astype(
            arrays["bias"].dtype
        )
    return made
