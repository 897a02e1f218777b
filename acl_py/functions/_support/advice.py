"""A kernel's repair, in the terms of the function that the caller used."""

from collections.abc import Collection
from typing import Any

from acl_py.kernels.common.sliding import per_axis
from acl_py.validate import Config
from acl_py.validate.repair.changes import Change

# What a function may call a kernel's operand or attribute, if it has no argument of that name.
_ARGUMENTS = {
    "src": ("input",),
    "dst": ("data",),
    "mean": ("running_mean",),
    "variance": ("running_var",),
    "alpha": ("negative_slope", "min"),
    "beta": ("max",),
    "axes": ("axis", "dim"),
    "axis": ("dim",),
    "epsilon": ("eps",),
    "groups": ("num_groups",),
    "out_dtype": ("dtype",),
    "scales": ("scale_factor",),
    "sizes": ("size",),
    **dict.fromkeys(("pad_before", "pad_after"), ("padding",)),
    **dict.fromkeys(("before", "after"), ("pad_width",)),
}
_ENDS = {"padding": ("pad_before", "pad_after"), "pad_width": ("before", "after")}


def as_arguments(names: Collection[str], changes: list[Change], repair: Config) -> list[Change]:
    """`changes` for a function of these arguments. There are none if it fixes such an attribute."""
    restated = {}
    for path, old, new in changes:
        field, dot, member = path.partition(".")
        name = next((each for each in (field, *_ARGUMENTS.get(field, ())) if each in names), None)
        if name is None and not member:
            return []
        argument = f"{name or field}{dot}{member}"
        ends = [getattr(repair, end) for end in _ENDS.get(argument, ())]
        restated[argument] = Change(argument, old, _pairs(repair, *ends) if ends else new)
    return list(restated.values())


def _pairs(repair: Config, before: Any, after: Any) -> object:
    """One width for every end, or else a (before, after) pair for each axis."""
    if type(before) is int and before == after:
        return before
    axes = repair.operands["src"].rank - 2  # only a sliding window takes one width for all
    return tuple(zip(per_axis(before, axes), per_axis(after, axes), strict=True))
