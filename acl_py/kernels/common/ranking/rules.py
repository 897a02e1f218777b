"""The rules of a tensor of positions, and how its window crops src."""

from collections.abc import Mapping, Sequence
from typing import Any

from acl_py.validate import Operand, Rule
from acl_py.validate.terms import Term


def position_rules(op: str, output: Operand, shape: Term, why: str) -> tuple[Rule, ...]:
    holds = f"{output} holds positions, as int64"
    return (
        Rule(f"{op}.{output}-shape", output.shape == shape, why=why),
        Rule(f"{op}.{output}-dtype", output.dtype == "int64", why=holds),
    )


def followed_axes(config: Any) -> Mapping[str, Sequence[int | None]]:
    axis, rank = config.axis % config.src.rank, config.schema().first_output(config).rank
    return {"src": [*range(axis), None, *range(axis + (rank == config.src.rank), rank)]}
