"""The operands of an indexed copy, and the rules that every one has."""

from acl_py.dtypes import INTEGERS
from acl_py.validate import Operand, Rule
from acl_py.validate.terms import Term

src, indices, dst = map(Operand, ("src", "indices", "dst"))


def result_rules(op: str, shape: Term) -> tuple[Rule, ...]:
    return (
        Rule(f"{op}.index-dtype", indices.dtype.isin(INTEGERS), why="indices must be integers"),
        Rule(f"{op}.dst-shape", dst.shape == shape, why="dst needs a block of src for each index"),
        Rule(f"{op}.dst-dtype", dst.dtype == src.dtype, why="dst needs src's dtype"),
    )
