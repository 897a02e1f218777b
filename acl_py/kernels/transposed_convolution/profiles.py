"""What Arm Compute Library needs of a transposed convolution.

After ACL 52.3's CLDeconvolutionLayer.
"""

from acl_py.kernels.common import acl
from acl_py.kernels.common.acl_layouts import NHWC, layout_rules
from acl_py.kernels.common.sliding import Spatial, ascending
from acl_py.validate import Attribute, Operand, Rule
from acl_py.validate.terms import Term

src, weight = Operand("src"), Operand("weight")


def acl_rules(axes: Spatial, window: Term, output_padding: Term) -> tuple[Rule, ...]:
    op = "transposed_convolution"
    is_image = acl.image_rule(op, src.rank == 4)
    window = window.named("window", given=is_image)
    is_cropped = ~(ascending(axes.pad_before, 0) & ascending(axes.pad_after, 0))
    is_one_row = (src.shape[0] == 1) & (src.shape[2] == 1) & (window[0] == 1)
    is_flat = is_one_row & (NHWC | (weight.shape[1] == 1))
    return (
        acl.float_rule(op, src),
        is_image,
        acl.observed(
            f"acl.{op}.one-row",
            ~(is_flat & is_cropped & ascending(window, axes.stride, window)),
            why="where the window is the stride, ACL cannot take pads off a single row; "
            "slice afterwards",
        ),
        acl.read(
            f"acl.{op}.groups",
            Attribute("groups") <= 1,
            why="ACL's deconvolution has no groups; split it into one for each group",
        ),
        acl.read(
            f"acl.{op}.dilation",
            ascending(axes.dilation, 1),
            why="ACL's deconvolution has no dilation; put zeros between the weights",
        ),
        acl.observed(
            f"acl.{op}.output-padding",
            ascending(output_padding, 0),
            why="ACL's deconvolution has no output padding; take it off the trailing pads",
        ),
        acl.read(
            f"acl.{op}.epilogue",
            Attribute("epilogue") == None,  # noqa: E711 - this builds a term
            why="ACL's deconvolution has no activation; apply it afterwards",
        ),
        *layout_rules(op),
    )
