"""What operators that work along one axis share."""

from typing import NamedTuple

from acl_py.strides import Region
from acl_py.validate import Attribute, Operand, Rule
from acl_py.validate.terms import Term


class Along(NamedTuple):
    """An operand's shape, cut at the attribute `axis`. The terms need `exists` to hold."""

    exists: Rule
    before: Term
    length: Term
    after: Term


def along(op: str, operand: Operand) -> Along:
    axis = Attribute("axis")
    exists = Rule(
        f"{op}.axis-range",
        (axis >= -operand.rank) & (axis < operand.rank),
        why=f"axis must be one of {operand}'s axes, counted from the end if it is negative",
    )
    return Along(
        exists,
        operand.shape[:axis].named("before_axis", given=exists),
        operand.shape[axis].named("axis_length", given=exists),
        operand.shape[axis:][1:].named("after_axis", given=exists),
    )


def without_axis(region: Region, axis: int) -> Region:
    start, shape, strides, _ = region
    return Region(start, shape[:axis] + shape[axis + 1 :], strides[:axis] + strides[axis + 1 :])
