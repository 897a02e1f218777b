"""What an operator does with each operand, read from its type annotation."""

import enum
import typing
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeAlias

from acl_py.tensor_info import TensorInfo

if TYPE_CHECKING:
    # A kernel's config always has its outputs, so reading one must need no check for None.
    OptionalInfo: TypeAlias = TensorInfo | Any
else:
    OptionalInfo = TensorInfo | None


class Role(enum.StrEnum):
    INPUT = "input"
    OPTIONAL_INPUT = "optional input"
    MAY_BE_CONSTANT = "input, which may be constant"
    OUTPUT = "output"
    IN_PLACE = "read and written"


OptionalInput: TypeAlias = Annotated[TensorInfo | None, Role.OPTIONAL_INPUT]
MayBeConstant: TypeAlias = Annotated[TensorInfo, Role.MAY_BE_CONSTANT]
Output: TypeAlias = Annotated[OptionalInfo, Role.OUTPUT]
InPlace: TypeAlias = Annotated[TensorInfo, Role.IN_PLACE]


class MayAlias(NamedTuple):
    """In `Annotated[Output, MayAlias("bias")]`: the output may be that input, element for element.

    Any other overlap is still refused.
    """

    input: str


def role_of(name: str, annotation: Any) -> Role:
    """An operand that declares none is an input, unless it is called dst."""
    default = Role.OUTPUT if name == "dst" else Role.INPUT
    return next((each for each in _marks(annotation) if isinstance(each, Role)), default)


def aliases_of(annotation: Any) -> list[str]:
    return [each.input for each in _marks(annotation) if isinstance(each, MayAlias)]


def _marks(annotation: Any) -> tuple[object, ...]:
    return typing.get_args(annotation)[1:] if typing.get_origin(annotation) is Annotated else ()
