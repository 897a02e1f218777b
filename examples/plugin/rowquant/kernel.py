"""Symmetric quantisation to int8, with a scale for each row."""

from pathlib import Path
from types import MappingProxyType
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from acl_py import TensorInfo
from acl_py.kernels import (
    Cases,
    Draw,
    Job,
    Kernel,
    Plan,
    Program,
    Variant,
    Walk,
    element,
    entry_points,
)
from acl_py.validate import Attribute, Config, Operand, Output, Rule, arithmetic_rules, inferred

# 1. What a call is, and when it means something.
src, codes, scales, limit = *map(Operand, ("src", "codes", "scales")), Attribute("limit")

has_rows = Rule("row_quantize.rank", src.rank >= 1, why="a row lies along src's last axis")
one_a_row = src.shape[:-1].named("rows", given=has_rows) + (1,)  # noqa: RUF005 - a term


@attrs.frozen
class RowQuantizeConfig(Config):
    op = "row_quantize"
    rules = (
        has_rows,
        Rule(f"{op}.limit-range", (limit >= 1) & (limit <= 127), why="a code must fit in int8"),
        Rule(
            f"{op}.dtypes",
            (src.dtype == "float32") & (codes.dtype == "int8") & (scales.dtype == "float32"),
            why="it turns float32 into int8 codes and float32 scales",
        ),
        Rule(f"{op}.codes-shape", codes.shape == src.shape, why="each element has a code"),
        Rule(f"{op}.scales-shape", scales.shape == one_a_row, why="each row has a scale"),
    )
    device_rules = arithmetic_rules(src.dtype == "float32", src.dtype, divides=True)
    inferred_outputs = MappingProxyType(
        {"codes": inferred(src.shape, "int8"), "scales": inferred(one_a_row, "float32")}
    )

    src: TensorInfo
    codes: Output = None
    scales: Output = None
    limit: int = attrs.field(default=127, kw_only=True)


# 2. The right answer, in plain NumPy.
def reference(src: NDArray[Any], *, limit: int = 127) -> tuple[NDArray[Any], NDArray[Any]]:
    if src.dtype != np.float32 or src.ndim == 0 or type(limit) is not int or not 1 <= limit <= 127:
        raise ValueError(f"cannot quantise {src.dtype} of shape {src.shape} up to {limit!r}")
    with np.errstate(all="ignore"):
        scales = np.abs(src).max(axis=-1, keepdims=True, initial=0) / np.float32(limit)
        codes = np.nan_to_num(np.rint(src / scales).clip(-limit, limit))
    return codes.astype(np.int8), np.where(np.isnan(scales), np.float32("nan"), scales)


# 3. The way to run it.
PROGRAM = Program(
    Path(__file__).with_name("row_quantize.cl"), lambda job: element(job.config.src.dtype)
)


def plan_rows(job: Job[RowQuantizeConfig], plan: Plan) -> None:
    src, codes, scales = regions = [info.region for info in job.config.operands.values()]
    rows = Walk.over(*(region._replace(shape=scales.shape) for region in regions))
    buffers = map(plan.operand, job.config.operands)
    along = src.shape[-1], src.strides[-1], codes.strides[-1]
    limit = np.int32(job.config.limit)
    plan.launch(PROGRAM, "quantize_rows", rows.count, *buffers, rows, rows.count, *along, limit)


# 4. How to make calls of it, for the fuzzer.
def build(draw: Draw) -> RowQuantizeConfig:
    info = TensorInfo(draw.shape(min_rank=1), "float32")
    return RowQuantizeConfig(info, limit=draw.choice((127, draw.integer(1, 127))))


class RowQuantizeKernel(Kernel[RowQuantizeConfig]):
    """`codes * scales` is near src, and each row's largest magnitude has the code `limit`."""

    validate, configure = entry_points(RowQuantizeConfig)
    reference = staticmethod(reference)
    variants = (
        Variant(
            name="general", summary="A work-item takes a row.", programs=(PROGRAM,), plan=plan_rows
        ),
    )
    cases = Cases(
        example=RowQuantizeConfig(TensorInfo((4, 32), "float32")),
        build=build,
        keeps_nan_bits=lambda config: True,
    )

    @staticmethod
    def uncut_axes(config: RowQuantizeConfig) -> tuple[int, ...]:
        return (config.src.rank - 1,)
