"""Deciding what rules and inferred shapes cannot: that two dynamic sizes are the same one.

They take None for every dynamic size. So they are asked again with numbers in the symbols' places.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

from acl_py.onnx.values import Dim, Dims, Symbol
from acl_py.tensor_info import Shape


def always(holds: Callable[..., object], shapes: Sequence[Dims]) -> bool:
    """Whether a test that only compares sizes holds, whatever the symbols stand for.

    Sizes that are unlike all others tell equality, and both orders and 0 tell inequality.
    """
    if not (symbols := _symbols(shapes)):
        return False
    unlike = range(first := _unlike(shapes), first + len(symbols))
    trials = (unlike, unlike[::-1], [0] * len(symbols))
    return all(holds(*_filled(shapes, dict(zip(symbols, t, strict=True)))) for t in trials)


def carried(
    result: Shape, infer: Callable[..., Shape | None], shapes: Sequence[Dims]
) -> list[Dim | None]:
    """`result`, which `infer` gives for the shapes, with the symbols that it merely passes on."""
    dims: list[Dim | None] = list(result)
    for symbol in _symbols(shapes):
        large = _unlike(shapes)
        # A size that broadcasts against another is passed on unless it is 1.
        usual, least = (infer(*_filled(shapes, {symbol: size})) for size in (large, 1))
        for axis, sizes in enumerate(zip(usual or (), least or (), strict=False)):
            if result[axis] is None and sizes == (large, 1):
                dims[axis] = symbol
    return dims


def renumbered(shapes: Sequence[Dims]) -> tuple[tuple[Dims, ...], dict[Dim | None, Dim | None]]:
    """The shapes with symbols of a fixed series, as a cache's key, and the way back."""
    stand_ins = {symbol: Symbol(-at) for at, symbol in enumerate(_symbols(shapes))}
    pattern = (tuple(stand_ins[d] if isinstance(d, Symbol) else d for d in dims) for dims in shapes)
    return tuple(pattern), {new: old for old, new in stand_ins.items()}


def _symbols(shapes: Iterable[Dims]) -> list[Symbol]:
    return list(dict.fromkeys(dim for dims in shapes for dim in dims if isinstance(dim, Symbol)))


def _unlike(shapes: Iterable[Dims]) -> int:
    return max([1, *(dim for dims in shapes for dim in dims if isinstance(dim, int))]) + 1


def _filled(shapes: Iterable[Dims], sizes: Mapping[Symbol, int]) -> list[Shape]:
    return [tuple(sizes.get(d) if isinstance(d, Symbol) else d for d in dims) for dims in shapes]
