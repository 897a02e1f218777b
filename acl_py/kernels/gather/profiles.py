"""What Arm Compute Library needs of a gather: after ACL 52.3's CLGatherKernel."""

from acl_py.kernels.common import acl
from acl_py.validate import Attribute, Operand, Rule, length

src, indices = Operand("src"), Operand("indices")


def acl_rules(has_axis: Rule) -> tuple[Rule, ...]:
    axis, shape = acl.innermost_first(src, has_axis), acl.core(src)
    is_kept = axis < length(shape)
    # ACL takes the axis modulo its rank, and then compares only the number of elements.
    counts_agree = acl.kept_rule("gather", is_kept | (shape[-(axis % length(shape)) - 1] == 1))
    return (
        acl.observed(
            "acl.gather.index-dtype",
            indices.dtype.isin(("int32", "uint32")),
            why="ACL takes int32 and uint32 indices; narrow them to int32",
        ),
        acl.observed(
            "acl.gather.rank",
            length(shape) + length(acl.core(indices)) <= acl.AXES + 1,
            why="ACL's result has at most 4 axes; flatten the indices, and reshape afterwards",
        ),
        counts_agree,
        acl.read(
            "acl.gather.attributes",
            (Attribute("bounds") == "skip") & ~Attribute("wrap_negative"),
            why="ACL gives 0 for every negative or stray index; bring them into range first",
        ),
        acl.hazard(
            "acl.gather.wrapped-axis",
            is_kept.named("axis_is_kept", given=counts_agree) | (src.size == 1),
            why="ACL drops this leading 1, and gathers along another axis; tile instead",
        ),
        acl.ROW_MAJOR,
    )
