"""What Arm Compute Library needs of a pad: after ACL 52.3's CLPadLayerKernel."""

from acl_py.kernels.common import acl
from acl_py.kernels.common.sliding import ascending
from acl_py.validate import Attribute, Operand, Rule, elementwise, function, length

src, mode = Operand("src"), Attribute("mode")
_MIRRORED_AXES = 3


@function
def _padded_axes(before: tuple[int, ...], after: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(axis for axis, pair in enumerate(zip(before, after, strict=True)) if any(pair))


@elementwise
def _mirror_room(size: int, mode: str) -> int:
    return max(0, size - (mode == "reflect"))


def acl_rules(each_axis: Rule) -> tuple[Rule, ...]:
    before, after = (Attribute(name).named(name, given=each_axis) for name in ("before", "after"))
    axis = acl.outermost(_padded_axes(before, after), src.rank).named("acl_axis")
    mirrors, room = mode.isin(("reflect", "symmetric")), _mirror_room(src.shape, mode)
    return (
        acl.read(
            "acl.pad.mode",
            mirrors | (mode == "constant"),
            why="ACL pads with a constant or a mirror image; concatenate slices instead",
        ),
        acl.read(
            "acl.pad.crop",
            ascending(0, before) & ascending(0, after),
            why="ACL has no negative widths; slice instead",
        ),
        acl.kept_rule("pad", axis < length(acl.core(src))),
        acl.observed(
            "acl.pad.mirror-axis",
            mirrors.implies(axis < _MIRRORED_AXES),
            why="ACL mirrors only the last three axes; transpose first",
        ),
        acl.observed(
            "acl.pad.mirror-width",
            mirrors.implies(ascending(before, room) & ascending(after, room)),
            why="ACL mirrors an axis only once; pad in several steps",
        ),
        acl.ROW_MAJOR,
    )
