"""The libraries that a profile models, and what each demands of every operator."""

from collections.abc import Iterator, Mapping

import attrs

from acl_py.tensor_info import Shape, TensorInfo
from acl_py.validate.registry import Registry
from acl_py.validate.rules import Rule
from acl_py.validate.shapes import length
from acl_py.validate.terms import UNKNOWN, Every, Operand, Term, dynamic_function


@attrs.frozen(eq=False)
class Profile:
    """A library's restrictions. An operator adds its own in `Config.profiles`.

    Attributes:
        operators: A plug-in's rules by operator, since it cannot edit the operators' classes.
    """

    name: str
    library: str
    rules: tuple[Rule, ...]
    operators: Mapping[str, tuple[Rule, ...]] = attrs.Factory(dict)


class ProfilesOf(Mapping[str, tuple[Rule, ...]]):
    """`Config.profiles`: those that an operator declares, and then those that name it."""

    def __init__(self, op: str, own: Mapping[str, tuple[Rule, ...]]) -> None:
        self.op, self.own = op, own

    def __getitem__(self, name: str) -> tuple[Rule, ...]:
        added = PROFILES[name].operators
        return (*self.own.get(name, ()), *added[self.op]) if self.op in added else self.own[name]

    def __iter__(self) -> Iterator[str]:
        return (name for name in dict.fromkeys([*self.own, *PROFILES]) if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


@dynamic_function
def strip(shape: Shape) -> object:
    """The shape as ACL holds it: without leading 1s, and with at least one axis."""
    while len(shape) > 1 and shape[0] == 1:
        shape = shape[1:]
    return UNKNOWN if len(shape) > 1 and shape[0] is None else shape or (1,)


@dynamic_function
def in_memory_order(info: TensorInfo) -> object:
    """The shape with its axes as they lie in memory, outermost first."""
    return tuple(info.shape[axis] for axis in info.layout or range(info.rank))


@dynamic_function
def padded_depth(info: TensorInfo) -> int:
    """How many axes, counted outward from the innermost in memory, hold all the padding."""
    padding = info.padding or ()
    if padding.count((0, 0)) < len(padding):
        for outer, axis in enumerate(info.layout or ()):
            if padding[axis] != (0, 0):
                return len(padding) - outer
    return 0


@dynamic_function
def padded_axis(info: TensorInfo, axis: int) -> bool:
    """Whether there is padding on this axis, counted from -1 for the last, if there is one."""
    return info.padding is not None and -axis <= len(info.shape) and any(info.padding[axis])


@dynamic_function
def row_major(info: TensorInfo) -> bool:
    """Whether no layout permutes the axes. Irregular strides have a rule of their own."""
    return info.layout is None or info.layout == tuple(range(len(info.shape)))


def _regular(operand: Operand) -> Term:
    return operand.layout != None  # noqa: E711 - this builds a term


def _profile(name: str, library: str, *rules: Rule) -> Profile:
    why = "the library has no reversed, stepped or broadcast views; copy the tensor first"
    view = Rule(f"{name}.view", Every(_regular), why=why, basis="read")
    return Profile(name, library, (view, *rules))


_STATIC = Every(lambda operand: ~operand.dynamic)
_NOT_EMPTY = Every(lambda operand: operand.size > 0)

_OURS = {
    profile.name: profile
    for profile in (
        _profile(
            "acl",
            "Arm Compute Library 52.3, OpenCL",
            Rule("acl.static", _STATIC, why="ACL needs every size in advance", basis="observed"),
            Rule("acl.empty", _NOT_EMPTY, why="ACL has no empty tensors", basis="read"),
            Rule(
                "acl.rank",
                Every(lambda operand: length(strip(operand.shape)) <= 6),
                why="ACL's tensors have at most 6 axes",
                basis="read",
            ),
            Rule(
                "acl.padded-axes",
                Every(lambda operand: padded_depth(operand) <= 2),
                why="ACL pads only the two axes that are innermost in memory",
                basis="read",
            ),
        ),
        _profile("openvino", "OpenVINO 2026.5, GPU plugin"),
        _profile(
            "cldnn",
            "clDNN 2019",
            Rule("cldnn.static", _STATIC, why="clDNN needs every size in advance", basis="read"),
            Rule(
                "cldnn.rank",
                Every(lambda operand: operand.rank == 4),
                why="clDNN's tensors have 4 axes",
                basis="read",
            ),
        ),
        _profile(
            "ge",
            "Huawei GraphEngine, constant folding",
            Rule("ge.static", _STATIC, why="GraphEngine folds no dynamic shape", basis="observed"),
            Rule("ge.empty", _NOT_EMPTY, why="GraphEngine folds no empty tensor", basis="observed"),
        ),
    )
}

PROFILES: Registry[Profile] = Registry("profile")
PROFILES.update(_OURS)
