"""Rules that row-wise operators share."""

import math

from acl_py.dtypes import FLOATS
from acl_py.validate import Attribute, Operand, Rule, arithmetic_rules, dynamic_function, inferred

src, dst, axes, epsilon = Operand("src"), Operand("dst"), Attribute("axes"), Attribute("epsilon")


@dynamic_function
def _are_axes(axes: tuple[int, ...] | None, rank: int) -> bool:
    return all(-rank <= axis < rank for axis in axes or ())


@dynamic_function
def _distinct(axes: tuple[int, ...] | None, rank: int) -> bool:
    return len({axis % rank for axis in axes or ()}) == len(axes or ())


def axes_rules(op: str) -> tuple[Rule, Rule]:
    exist = Rule(
        f"{op}.axes-range",
        _are_axes(axes, src.rank),
        why="each of axes must be one of src's, counted from the end if it is negative",
    )
    once = _distinct(axes.named("axes", given=exist), src.rank)
    return exist, Rule(f"{op}.axes-repeated", once, why="axes must name each axis at most once")


def float_map_rules(op: str, *inputs: Operand) -> tuple[Rule, ...]:
    """For an operator that computes a float for each of src, with other `inputs` of its dtype."""
    return (
        Rule(f"{op}.dtype", src.dtype.isin(FLOATS), why="it works on floats; cast src first"),
        *(
            Rule(
                f"{op}.{each}-dtype",
                each.given.implies(each.dtype == src.dtype),
                why=f"{each} needs src's dtype",
            )
            for each in inputs
        ),
        Rule(f"{op}.dst-shape", dst.shape == src.shape, why="dst needs src's shape"),
        Rule(f"{op}.dst-dtype", dst.dtype == src.dtype, why="dst needs src's dtype"),
    )


def epsilon_rule(op: str) -> Rule:
    why = "epsilon must be finite and not negative"
    return Rule(f"{op}.epsilon-range", (epsilon >= 0) & (epsilon < math.inf), why=why)


LIKE_SRC = inferred(src.shape, src.dtype)
FLOAT_DEVICE_RULES = arithmetic_rules(src.dtype.isin(FLOATS), src.dtype, math=True)
