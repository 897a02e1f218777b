"""What Arm Compute Library needs of pooling: after ACL 52.3's ClPool2dKernel and ClPool3dKernel."""

from acl_py.kernels.common import acl
from acl_py.kernels.common.acl_layouts import NDHWC, layout_rules
from acl_py.kernels.common.sliding import Spatial, ascending
from acl_py.validate import Attribute, Operand, Rule, elementwise
from acl_py.validate.terms import Term

src = Operand("src")


@elementwise
def _less_one(window: int) -> int:
    return window - 1


@elementwise
def _last_start(size: int, window: int, stride: int, before: int, after: int, ceil: bool) -> int:
    """Unlike ours, ACL's last window may start after the input when it rounds up."""
    return (before + size + after - window + (stride - 1) * ceil) // stride * stride - before


def _window_rules(op: str, axes: Spatial, window: Term, excludes_pads: Term | None) -> list[Rule]:
    before, after, widest = axes.pad_before, axes.pad_after, _less_one(window)
    narrow = ascending(before, widest) & ascending(after, widest)
    pads_fit = acl.observed(
        f"acl.{op}.pads",
        narrow if excludes_pads is None else excludes_pads | narrow,
        why="ACL refuses a pad as wide as the window; pad in a call of its own",
    )
    last = _last_start(axes.sizes, window, axes.stride, before, after, Attribute("ceil_mode"))
    return [
        acl.float_rule(op, src),
        acl.read(
            f"acl.{op}.dilation",
            ascending(axes.dilation, 1),
            why="ACL has no dilated pooling; pool strided slices instead",
        ),
        pads_fit,
        acl.hazard(
            f"acl.{op}.empty-window",
            ascending(before, widest)
            & ascending(last.named("last_start", given=pads_fit), _less_one(axes.sizes)),
            why="ACL keeps a window that holds no input, so a value or the shape may differ; "
            "pad less, or turn ceil_mode off",
        ),
    ]


def acl_rules(axes: Spatial, window: Term) -> tuple[Rule, ...]:
    excludes_pads = (Attribute("mode") == "average") & ~Attribute("count_include_pad") & ~NDHWC
    is_even = ascending(axes.pad_before, axes.pad_after, axes.pad_before)
    return (
        acl.image_rule("pooling", (src.rank == 4) | NDHWC),
        *_window_rules("pooling", axes, window, excludes_pads),
        acl.observed(
            "acl.pooling.ceil-pads",
            (NDHWC & Attribute("ceil_mode")).implies(is_even),
            why="in 3-D, ACL rounds up only between equal pads; pad more, and turn ceil_mode off",
        ),
        *layout_rules("pooling"),
    )


def acl_positions_rules(axes: Spatial, window: Term) -> tuple[Rule, ...]:
    return (
        acl.image_rule("pooling_positions", src.rank == 4),
        *_window_rules("pooling_positions", axes, window, None),
        *layout_rules("pooling_positions", "values"),
        acl.observed(
            "acl.pooling_positions.window",
            ascending(2, window, 2),
            why="ACL gives positions only for a window of 2 by 2; do without them",
        ),
        acl.hazard(
            "acl.pooling_positions.width",
            Operand("positions").dtype != "int64",
            why="ACL accepts 64-bit positions, and writes 32-bit ones; read them as uint32",
        ),
    )
