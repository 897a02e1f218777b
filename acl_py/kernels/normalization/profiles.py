"""What Arm Compute Library needs of a normalisation.

After ACL 52.3's CLInstanceNormalizationLayer, CLMeanStdDevNormalizationLayer and
CLL2NormalizeLayer.
"""

from acl_py.kernels.common import acl
from acl_py.kernels.common.acl_layouts import NHWC, layout_rules
from acl_py.validate import Attribute, Operand, Rule, function, length

src, weight, bias = map(Operand, ("src", "weight", "bias"))
operation, axes, epsilon = map(Attribute, ("operation", "axes", "epsilon"))
_L2_AXES = 3


@function
def _or_last(axes: tuple[int, ...] | None, rank: int) -> tuple[int, ...]:
    return (-1,)[:rank] if axes is None else axes


def acl_rules(has_axes: tuple[Rule, ...]) -> tuple[Rule, ...]:
    listed = _or_last(axes, src.rank)
    axis = acl.outermost(listed, src.rank).named("acl_axis", given=has_axes)
    is_instance, is_one_axis = operation == "instance", length(listed) == 1
    return (
        acl.read(
            "acl.normalization.operation",
            operation.isin(("layer", "instance", "l2")),
            why="ACL has only the layer, instance and l2 norms; compose this one of reductions",
        ),
        acl.float_rule("normalization", src),
        acl.read(
            "acl.normalization.affine",
            ~weight.given & ~bias.given,
            why="ACL's norms take no tensor of scales or biases; multiply and add afterwards",
        ),
        acl.image_rule("normalization", is_instance.implies(src.rank == 4)),
        acl.observed(
            "acl.normalization.epsilon",
            is_instance.implies(epsilon != 0),
            why="ACL refuses an epsilon of 0; use a tiny one",
        ),
        acl.read(
            "acl.normalization.rows",
            (operation == "layer").implies(
                is_one_axis & (axis == 0) & (length(acl.core(src)) <= 2)
            ),
            why="ACL normalises the rows of a matrix; reshape to 2 axes first",
        ),
        acl.read(
            "acl.normalization.l2-axis",
            (operation == "l2").implies(is_one_axis & (axis < _L2_AXES)),
            why="ACL takes the l2 norm along one of the last three axes; reshape first",
        ),
        *layout_rules("normalization", is_known=is_instance & NHWC),
    )
