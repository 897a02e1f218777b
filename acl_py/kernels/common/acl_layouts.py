"""What Arm Compute Library 52.3 needs of the layouts of images: channels first, or channels last.

Weights may have any, since a porter rearranges them once to suit the function.
"""

from acl_py.kernels.common import acl
from acl_py.spellings import LAYOUTS
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Operand, Rule, dynamic_function
from acl_py.validate.profiles import row_major
from acl_py.validate.terms import Term

src = Operand("src")


@dynamic_function
def channels_last(info: TensorInfo) -> bool:
    return info.layout in (LAYOUTS["nhwc"], LAYOUTS["ndhwc"])


NHWC, NDHWC = (channels_last(src) & (src.rank == rank) for rank in (4, 5))


def order_hazard(op: str, dst: Operand, is_known: Term = NHWC | NDHWC) -> Rule:
    """`is_known` says when the function has a form for channels last."""
    return acl.hazard(
        f"acl.{op}.axis-order",
        (row_major(src) & row_major(dst)) | (is_known & channels_last(dst)),
        why="ACL takes a tensor's axes in memory order, so it may work along others than these; "
        f"make src and {dst} both row-major, or for an image both nhwc",
    )


def layout_rules(op: str, output: str = "dst", is_known: Term = NHWC | NDHWC) -> tuple[Rule, Rule]:
    dst = Operand(output)
    one_layout = acl.read(
        f"acl.{op}.layout",
        channels_last(src) == channels_last(dst),
        why=f"ACL does not change the layout here; give {dst} that of src",
    )
    return one_layout, order_hazard(op, dst, is_known)
