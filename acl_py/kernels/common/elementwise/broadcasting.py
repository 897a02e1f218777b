"""Broadcasting, for every elementwise operator: its shape rules, and shapes for the fuzzer."""

from acl_py.kernels.core.cases import Draw
from acl_py.validate import Operand, Rule, broadcast, broadcastable
from acl_py.validate.terms import Term


def shape_rules(op: str, *inputs: Operand) -> tuple[Term, tuple[Rule, ...]]:
    """The shape of the result, and the rules that the inputs and dst have it together."""
    shapes = [operand.shape for operand in inputs]
    fit = Rule(
        f"{op}.broadcast",
        broadcastable(*shapes),
        why="counted from the last axis, the inputs' sizes must be equal or 1",
    )
    shape = broadcast(*shapes).named("result_shape", given=fit)
    why = "dst needs the shape that the inputs broadcast to"
    return shape, (fit, Rule(f"{op}.dst-shape", Operand("dst").shape == shape, why=why))


def draw_shapes(draw: Draw, inputs: int) -> list[tuple[int, ...]]:
    """Shapes that broadcast together. The first is one that all the others stretch to."""
    whole = draw.shape(edges=(64, 128, 512, 4096))  # tile, transposed block, warp, block
    shapes = [whole]
    for _ in range(inputs):
        stretched = draw.choice((False, True))
        kept = whole[draw.integer(0, len(whole)) :] if draw.choice((False, stretched)) else whole
        shapes.append(tuple(draw.choice((size, 1)) if stretched else size for size in kept))
    return shapes
