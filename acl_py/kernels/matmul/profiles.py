"""What Arm Compute Library needs of a matrix product.

After ACL 52.3's CLMatMul, and with a bias CLGEMM. A quantised one with a bias is
CLFullyConnectedLayer, and one without a scale is CLGEMMLowpMatrixMultiplyCore.
"""

from acl_py.kernels.common import acl
from acl_py.validate import Operand, Rule, length, product
from acl_py.validate.profiles import strip
from acl_py.validate.shapes import stretches_to
from acl_py.validate.terms import Term

lhs, rhs, bias, dst = map(Operand, ("lhs", "rhs", "bias", "dst"))
_lhs_batch, _rhs_batch = (strip(each.shape[:-2]).named(f"{each}_batch") for each in (lhs, rhs))


def _shape_rules(op: str, unless: Term | None = None) -> tuple[Rule, ...]:
    same_batch = _lhs_batch == _rhs_batch
    return (
        acl.observed(
            f"acl.{op}.broadcast",
            same_batch if unless is None else unless | same_batch,
            why="ACL does not broadcast the batch axes; "
            "reshape the batch into the rows, or tile the other operand",
        ),
        acl.read(
            f"acl.{op}.vector",
            rhs.rank != 1,
            why="ACL takes a vector on the right for a row; reshape it to a column",
        ),
        acl.ROW_MAJOR,
    )


ACL_RULES = (
    acl.float_rule("matmul", lhs),
    *_shape_rules("matmul"),
    acl.observed(
        "acl.matmul.bias",
        bias.given.implies(
            (length(acl.core(bias)) <= 2) & (acl.core(bias)[-1] == acl.core(dst)[-1])
        ),
        why="ACL's bias is a row or a matrix, as wide as the result; add it afterwards",
    ),
    *acl.epilogue_rules("matmul"),
)


def _quantized_rules(op: str) -> tuple[Rule, ...]:
    scale, lhs_zero, rhs_zero = map(Operand, ("scale", "lhs_zero", "rhs_zero"))
    is_sum, per_channel = ~scale.given, acl.varies(rhs_zero).named("per_channel")
    is_shared = (_rhs_batch == (1,)) | (product(_rhs_batch) == product(_lhs_batch))
    return (
        *_shape_rules(op, unless=is_sum),
        acl.observed(
            f"acl.{op}.result",
            is_sum | (dst.dtype == lhs.dtype),
            why="ACL's product requantises to the input's dtype; quantise the output to that",
        ),
        acl.weights_rule(op, lhs.dtype, rhs.dtype, per_channel),
        acl.observed(
            f"acl.{op}.per-channel",
            is_sum | ~(acl.varies(scale) | per_channel),
            why="ACL's CLMatMul and fully connected layer take one scale; quantise the weights "
            "per tensor, or use a convolution of 1 by 1",
        ),
        acl.read(
            f"acl.{op}.per-row",
            ~acl.varies(lhs_zero),
            why="ACL has one zero point for the left operand; quantise it per tensor",
        ),
        acl.read(
            f"acl.{op}.bias",
            bias.given.implies(acl.core(bias) == acl.core(dst)[-1:]),
            why="ACL's quantised bias is one row, as wide as the result; add it afterwards",
        ),
        acl.observed(
            f"acl.{op}.rank",
            is_sum.implies((length(acl.core(lhs)) <= 4) & (length(acl.core(rhs)) <= 3)),
            why="ACL's int32 product takes 4 axes on the left and 3 on the right; "
            "merge the batch axes",
        ),
        acl.observed(
            f"acl.{op}.batch",
            is_sum.implies(
                stretches_to(_rhs_batch, _lhs_batch)
                & (lhs_zero.given & rhs_zero.given).implies(is_shared)
            ),
            why="ACL's int32 product cannot broadcast these batch axes; tile the smaller operand",
        ),
    )


ACL_QUANTIZED_RULES = _quantized_rules("quantized_matmul")
