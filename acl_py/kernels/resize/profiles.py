"""What Arm Compute Library needs of a resize: after ACL 52.3's ClScaleKernel and scale.cl."""

from acl_py.kernels.common import acl
from acl_py.kernels.common.acl_layouts import order_hazard
from acl_py.kernels.common.sliding import ascending
from acl_py.validate import Attribute, Operand, Rule
from acl_py.validate.terms import Term

src, mode, rounding = Operand("src"), Attribute("mode"), Attribute("nearest_mode")
coordinates = Attribute("coordinate_transformation_mode")


def acl_rules(new_sizes: Term, shape: Term) -> tuple[Rule, ...]:
    """The arguments are the sizes of the resized axes, and the result's shape."""
    is_image = acl.image_rule("resize", src.rank == 4)
    return (
        acl.float_rule("resize", src, ["uint8", "int16"]),
        is_image,
        acl.read(
            "acl.resize.mode",
            (mode == "nearest") | ((mode == "linear") & ~Attribute("antialias")),
            why="ACL has no cubic filter and no antialiasing; use nearest or plain linear",
        ),
        acl.read(
            "acl.resize.coordinates",
            coordinates.isin(("half_pixel", "asymmetric", "align_corners"))
            | ((coordinates == "pytorch_half_pixel") & ascending(2, new_sizes)),
            why="ACL samples in no such way; use half_pixel, asymmetric or align_corners",
        ),
        acl.hazard(
            "acl.resize.axes",
            shape[:2] == src.shape[:2].named("batch_and_channels", given=is_image),
            why="ACL accepts a new batch or channel size, and scales only height and width; "
            "transpose those axes to the end first",
        ),
        acl.hazard(
            "acl.resize.rounding",
            (mode == "nearest").implies(
                (coordinates == "asymmetric").implies(rounding == "floor")
                & (coordinates != "asymmetric").implies(rounding == "round_prefer_ceil")
            ),
            why="ACL may pick the neighbouring element; "
            "use floor with asymmetric coordinates, and otherwise round_prefer_ceil",
        ),
        order_hazard("resize", Operand("dst")),
    )
