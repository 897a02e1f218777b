"""What Arm Compute Library needs of a scatter, besides our own rules."""

from acl_py.dtypes import FLOATS
from acl_py.validate import Attribute, Every, Operand, Rule, length, product
from acl_py.validate.profiles import padded_axis, row_major, strip
from acl_py.validate.terms import Term

updates, indices, dst = map(Operand, ("updates", "indices", "dst"))
reduction, zero_init, bounds, wrap_negative = map(
    Attribute, ("reduction", "zero_init", "bounds", "wrap_negative")
)


_ACL_DTYPES = ("float16", "float32", "int8", "int16", "int32", "uint8", "uint16", "uint32")


def _rows(operand: Operand) -> Term:
    return padded_axis(operand, -2)


def _miscomputes(name: str, when: Term, what: str) -> Rule:
    why = f"ACL accepts this and computes wrong values: it walks {what} with one stride"
    return Rule(f"acl.scatter.stride-{name}", ~when, why=why, severity="warning", basis="observed")


def acl_rules(k: Term, fits: Rule, matches: Rule) -> tuple[Rule, ...]:
    """After ACL 52.3's src/gpu/cl/kernels/ClScatterKernel.cpp. The arguments are config.py's."""
    acl_updates = strip(updates.shape).named("acl_updates", given=matches)
    acl_indices = strip(indices.shape).named("acl_indices")
    acl_dst = strip(dst.shape).named("acl_dst")

    acl_has_batch = Rule(
        "acl.scatter.indices-rank",
        length(acl_indices) >= 2,
        why="ACL drops leading 1s and then needs two axes, so it refuses a lone index",
        basis="observed",
    )
    acl_fits = Rule(
        "acl.scatter.index-length",
        (k.named("k", given=fits) <= 5) & (k <= length(acl_dst)),
        why="ACL takes at most 5 components, and does not count dst's leading 1s as axes",
        basis="observed",
    )
    batch = acl_indices[:-1].named("acl_batch", given=acl_has_batch)
    acl_block = acl_dst[k:].named("acl_block", given=acl_fits)
    batch_rank, block_rank = length(batch), length(acl_block)
    return (
        Rule(
            "acl.scatter.dtype",
            dst.dtype.isin(_ACL_DTYPES),
            why="ACL scatters no bool or 64-bit data",
            basis="observed",
        ),
        Rule(
            "acl.scatter.index-dtype",
            indices.dtype == "int32",
            why="ACL takes int32 indices only",
            basis="observed",
        ),
        acl_has_batch,
        acl_fits,
        Rule(
            "acl.scatter.shape",
            acl_updates == batch + acl_block,
            why="ACL drops leading 1s from each shape, and these then no longer match",
            basis="observed",
        ),
        Rule(
            "acl.scatter.padding",
            ((k == length(acl_dst)) & (k > 1)).implies(~dst.padded & ~updates.padded),
            why="ACL takes no padding on dst or updates when each index picks a single element",
            basis="observed",
        ),
        Rule(
            "acl.scatter.attributes",
            ~reduction.isin(("mul", "mean")) & (bounds == "skip") & ~wrap_negative,
            why="ACL has no mul or mean, and skips every negative or stray index",
            basis="read",
        ),
        Rule(
            "acl.scatter.include-self",
            Attribute("include_self") | (reduction == "update"),
            why="ACL's reductions always count dst's own value",
            basis="read",
        ),
        _miscomputes(
            "indices",
            _rows(indices) & (product(batch[:-1]) > 1),
            "the padded batch axes of indices",
        ),
        _miscomputes(
            "updates",
            (_rows(updates) & (block_rank <= 1) & (batch_rank + block_rank >= 3))
            | (padded_axis(updates, -1) & (block_rank == 0) & (batch_rank >= 2)),
            "the padded batch axes of updates",
        ),
        _miscomputes("dst", _rows(dst) & (block_rank == 1) & (k >= 2), "dst's padded indexed axes"),
        _miscomputes(
            "block",
            (_rows(dst) | _rows(updates)) & (block_rank >= 3) & (product(acl_block[:-2]) > 1),
            "the padded axes of a block",
        ),
        Rule(
            "acl.scatter.zero-init",
            zero_init.implies(reduction == "add"),
            why="zero_init without add trips an assertion in ACL's debug builds",
            severity="warning",
            basis="read",
        ),
        Rule(
            "acl.scatter.nan",
            ~(dst.dtype.isin(FLOATS) & reduction.isin(("min", "max"))),
            why="ACL's min and max drop NaN, where ours propagate it",
            severity="warning",
            basis="read",
        ),
        Rule(
            "acl.scatter.layout",
            Every(row_major),
            why="ACL takes a tensor's axes in memory order, "
            "so it would index other axes than these",
            severity="warning",
            basis="read",
        ),
    )
